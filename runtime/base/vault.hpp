#pragma once

#include "runtime/base/result.hpp"

#include <string>
#include <string_view>

namespace reeve {

/// Encrypts credentials before they are stored. Safe on any thread.
///
/// A sealed value is a format byte, 4 bytes that name the key, a 12-byte nonce, the AES-256-GCM
/// ciphertext and its 16-byte tag. The nonce is an HMAC of the text, so sealing needs no random
/// source, and equal texts seal equally.
class vault {
public:
  /// `master_key` is 32 bytes.
  explicit vault(std::string_view master_key);

  [[nodiscard]] std::string seal(std::string_view text) const;
  /// Fails if the value was sealed under another key, or has been changed.
  [[nodiscard]] result<std::string> open(std::string_view sealed) const;
  /// Tells keys apart without revealing them.
  [[nodiscard]] const std::string& key_name() const { return key_name_; }

private:
  std::string cipher_key_;
  std::string nonce_key_;
  std::string key_name_;
};

} // namespace reeve
