#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace reeve {

/// Both give 32 raw bytes.
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
/// `algorithm` is OpenSSL's name for a hash, such as `SHA1`.
std::string hmac(const char* algorithm, std::string_view key, std::string_view bytes);

/// `sha256` of bytes that come in parts.
class sha256_stream {
public:
  sha256_stream();
  void add(std::string_view bytes);
  /// Nothing may be added after this.
  std::string finish();

private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

/// Takes the same time wherever the two differ.
bool equals_in_constant_time(std::string_view left, std::string_view right);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Crockford's alphabet in lower case, unpadded, so texts of one length sort as their bytes do.
std::string to_base32(std::string_view bytes);
/// Accepts only what `to_base32` can give.
std::optional<std::string> from_base32(std::string_view text);

} // namespace reeve
