#pragma once

#include "runtime/base/time.hpp"

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace reeve {

struct serve_options {
  std::filesystem::path data;
  std::string config;                    ///< The file that some of these came from, if any.
  std::string listen = "127.0.0.1:7338"; ///< Port 0 picks a free one.
  std::string public_url;
  std::string tls_cert;
  std::string tls_key;
  std::vector<std::string> allow_hosts;
  duration min_interval = std::chrono::minutes{1};
  std::string owner_key; ///< If not empty, used in place of `DATA/owner.key`.
};

/// Serves until SIGTERM or SIGINT, and gives the exit code. Reports its own faults on standard
/// error. Calls `ready` with the local URL once requests are taken.
int serve(const serve_options& options, const std::function<void(const std::string& url)>& ready);

} // namespace reeve
