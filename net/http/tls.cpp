#include "net/http/tls.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

namespace reeve {
namespace {

fault unusable(std::string_view what, const std::string& file, std::string_view expected) {
  const auto error = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error))
    return {fmt::format("cannot read the TLS {} {}: {}", what, file,
                        std::system_category().message(ERR_GET_REASON(error)))};
  const char* reason = ERR_reason_error_string(error);
  return {fmt::format("cannot use the TLS {} {} ({}); it must be {}", what, file,
                      reason != nullptr ? reason : "not recognised", expected)};
}

} // namespace

result<tls_context> load_tls(const std::string& certificate_file, const std::string& key_file) {
  if (certificate_file.empty())
    return fault{"a TLS key was given without its certificate; set --tls-cert too"};
  ERR_clear_error();
  tls_context context{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  if (!context)
    return fault{"OpenSSL cannot serve TLS with this system's settings"};
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
  // OpenSSL would otherwise ask for a passphrase on the terminal, and wait.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });

  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) != 1)
    return unusable("certificate", certificate_file, "a PEM certificate or chain");
  const auto& key = key_file.empty() ? certificate_file : key_file;
  const bool loaded =
      SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) == 1;
  if (!loaded && ERR_GET_LIB(ERR_peek_last_error()) != ERR_LIB_X509)
    return unusable("key", key, "a PEM private key without a passphrase, given as --tls-key");
  if (!loaded || SSL_CTX_check_private_key(context.get()) != 1) {
    ERR_clear_error();
    return fault{
        fmt::format("the TLS key {} does not belong to the certificate {}", key, certificate_file)};
  }
  return context;
}

} // namespace reeve
