#include "runtime/base/vault.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/openssl.hpp"
#include "runtime/base/work.hpp"

#include <openssl/evp.h>

#include <memory>

namespace reeve {
namespace {

using openssl::input;
using openssl::output;
using openssl::require;

constexpr char sealed_format = 1;
constexpr std::size_t key_name_bytes = 4;
constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t header_bytes = 1 + key_name_bytes + nonce_bytes;
constexpr std::size_t tag_bytes = 16;

enum class direction { decrypt = 0, encrypt = 1 };

/// One pass of AES-256-GCM. The header gives the nonce, and the tag covers all of it.
class cipher {
public:
  cipher(direction way, std::string_view key, std::string_view header) {
    static const EVP_CIPHER* const algorithm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    require(context_ ? 1 : 0);
    require(EVP_CipherInit_ex2(context_.get(), algorithm, input(key),
                               input(header.substr(header_bytes - nonce_bytes)),
                               static_cast<int>(way), nullptr));
    update(nullptr, header);
  }

  std::string transform(std::string_view bytes) {
    std::string out(bytes.size(), '\0');
    update(output(out), bytes);
    return out;
  }

  std::string finish_with_tag() {
    std::string tag(tag_bytes, '\0');
    require(finish());
    require(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_GET_TAG, tag_bytes, tag.data()));
    return tag;
  }

  bool finishes_with(std::string tag) {
    require(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_SET_TAG, tag_bytes, tag.data()));
    return finish() == 1;
  }

private:
  void update(unsigned char* out, std::string_view bytes) {
    int written = 0;
    require(EVP_CipherUpdate(context_.get(), out, &written, input(bytes),
                             static_cast<int>(bytes.size())));
  }

  int finish() {
    std::string nothing_left;
    int written = 0;
    return EVP_CipherFinal_ex(context_.get(), output(nothing_left), &written);
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

} // namespace

vault::vault(std::string_view master_key)
    : cipher_key_(hmac_sha256(master_key, "reeve vault cipher")),
      nonce_key_(hmac_sha256(master_key, "reeve vault nonce")),
      key_name_(hmac_sha256(master_key, "reeve vault name").substr(0, key_name_bytes)) {}

std::string vault::seal(std::string_view text) const {
  spend_work(2 * text.size());
  expect_memory(2 * text.size());
  auto sealed = sealed_format + key_name_ + hmac_sha256(nonce_key_, text).substr(0, nonce_bytes);
  cipher pass{direction::encrypt, cipher_key_, sealed};
  sealed += pass.transform(text);
  sealed += pass.finish_with_tag();
  return sealed;
}

result<std::string> vault::open(std::string_view sealed) const {
  if (sealed.size() < header_bytes + tag_bytes || sealed.front() != sealed_format)
    return fault{"the encrypted value is damaged, or was written by a newer version of Reeve"};
  if (sealed.substr(1, key_name_bytes) != key_name_)
    return fault{"the value was encrypted under another master key"};
  spend_work(sealed.size());
  expect_memory(sealed.size());
  cipher pass{direction::decrypt, cipher_key_, sealed.substr(0, header_bytes)};
  auto text = pass.transform(sealed.substr(header_bytes, sealed.size() - header_bytes - tag_bytes));
  if (!pass.finishes_with(std::string{sealed.substr(sealed.size() - tag_bytes)}))
    return fault{"the encrypted value is damaged"};
  return text;
}

} // namespace reeve
