#pragma once

#include "runtime/base/result.hpp"

#include <openssl/types.h>

#include <memory>
#include <string>

namespace reeve {

using tls_context = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

/// Settings for serving TLS 1.2 and later. Without `key_file`, the key is in the certificate's
/// file.
result<tls_context> load_tls(const std::string& certificate_file, const std::string& key_file);

} // namespace reeve
