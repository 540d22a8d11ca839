#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

/// Adapters to OpenSSL's calling conventions.
namespace reeve::openssl {

/// Never null, which OpenSSL would take to mean "the same as last time".
inline const unsigned char* input(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.empty() ? "" : bytes.data());
}

inline unsigned char* output(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

/// For calls that fail only when memory runs out or the library is broken.
inline void require(int status) {
  if (status != 1)
    throw std::runtime_error{"OpenSSL could not carry out a cryptographic operation"};
}

} // namespace reeve::openssl
