#include "runtime/base/digest.hpp"

#include "runtime/base/openssl.hpp"
#include "runtime/base/text.hpp"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

namespace reeve {
namespace {

using openssl::input;
using openssl::output;
using openssl::require;

constexpr std::string_view base32_alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr std::uint8_t not_base32 = 0xFF;
constexpr auto base32_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_base32);
  for (std::size_t value = 0; value < base32_alphabet.size(); ++value)
    values[static_cast<unsigned char>(base32_alphabet[value])] = static_cast<std::uint8_t>(value);
  return values;
}();

using mac_context = std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)>;

mac_context new_hmac_context() {
  static EVP_MAC* const algorithm = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  require(algorithm != nullptr ? 1 : 0);
  mac_context context{EVP_MAC_CTX_new(algorithm), EVP_MAC_CTX_free};
  require(context ? 1 : 0);
  std::string digest = "SHA256";
  const std::array settings{
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  require(EVP_MAC_CTX_set_params(context.get(), settings.data()));
  return context;
}

bool is_base64_digit(char character) {
  return is_ascii_letter(character) || is_ascii_digit(character) || character == '+' ||
         character == '/';
}

} // namespace

std::string sha256(std::string_view bytes) {
  // Looking the algorithm up costs more than hashing a short text.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  require(EVP_Digest(input(bytes), bytes.size(), output(digest), nullptr, algorithm, nullptr));
  return digest;
}

sha256_stream::sha256_stream() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  require(state_ ? EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) : 0);
}

void sha256_stream::add(std::string_view bytes) {
  require(EVP_DigestUpdate(state_.get(), input(bytes), bytes.size()));
}

std::string sha256_stream::finish() {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  require(EVP_DigestFinal_ex(state_.get(), output(digest), nullptr));
  return digest;
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  thread_local const mac_context context = new_hmac_context();
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  std::size_t written = 0;
  require(EVP_MAC_init(context.get(), input(key), key.size(), nullptr));
  require(EVP_MAC_update(context.get(), input(bytes), bytes.size()));
  require(EVP_MAC_final(context.get(), output(digest), &written, digest.size()));
  return digest;
}

std::string hmac(const char* algorithm, std::string_view key, std::string_view bytes) {
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  std::size_t written = 0;
  const auto* made = EVP_Q_mac(nullptr, "HMAC", nullptr, algorithm, nullptr, input(key), key.size(),
                               input(bytes), bytes.size(), output(digest), digest.size(), &written);
  require(made != nullptr ? 1 : 0);
  digest.resize(written);
  return digest;
}

bool equals_in_constant_time(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(input(left), input(right), left.size()) == 0;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const char byte : bytes) {
    text += digits[static_cast<unsigned char>(byte) >> 4];
    text += digits[static_cast<unsigned char>(byte) & 15];
  }
  return text;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(output(text), input(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  text = trim(text);
  const auto digits = text.substr(0, text.find_last_not_of('=') + 1);
  std::string padded{digits};
  padded.resize((digits.size() + 3) / 4 * 4, '=');
  if (digits.size() % 4 == 1 || text.size() > padded.size() ||
      !std::ranges::all_of(digits, is_base64_digit))
    return std::nullopt;
  std::string bytes(padded.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(output(bytes), input(padded), static_cast<int>(padded.size())) < 0)
    return std::nullopt;
  bytes.resize(digits.size() * 3 / 4);
  return bytes;
}

std::string to_base32(std::string_view bytes) {
  std::string text((bytes.size() * 8 + 4) / 5, '\0');
  char* next = text.data();
  std::uint32_t bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = (bits << 8) | static_cast<unsigned char>(byte);
    for (count += 8; count >= 5; count -= 5)
      *next++ = base32_alphabet[(bits >> (count - 5)) & 31];
  }
  if (count > 0)
    *next = base32_alphabet[(bits << (5 - count)) & 31];
  return text;
}

std::optional<std::string> from_base32(std::string_view text) {
  std::string bytes(text.size() * 5 / 8, '\0');
  char* next = bytes.data();
  std::uint32_t bits = 0;
  int count = 0;
  for (const char character : text) {
    const auto value = base32_values[static_cast<unsigned char>(character)];
    if (value == not_base32)
      return std::nullopt;
    bits = (bits << 5) | value;
    count += 5;
    if (count >= 8) {
      count -= 8;
      *next++ = static_cast<char>(bits >> count);
    }
  }
  if (count >= 5 || (bits & ((1U << count) - 1)) != 0)
    return std::nullopt;
  return bytes;
}

} // namespace reeve
