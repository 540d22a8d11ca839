#pragma once

#include "runtime/base/time.hpp"
#include "runtime/policy/memory_shares.hpp"
#include "tools/reeve/server/logging.hpp"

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
  duration drain_timeout = std::chrono::seconds{30};
  memory_shares memory;
  std::string owner_key;  ///< If not empty, used in place of `DATA/owner.key`.
  std::string master_key; ///< If not empty, used in place of `DATA/master.key`.
  std::string store;      ///< A PostgreSQL URL, or empty for the embedded store.
  std::string cluster_listen;
  std::filesystem::path cluster_certs;
  std::filesystem::path files;
  log_format logs = log_format::text;
  bool is_safe = false; ///< As in `node_context`.
};

struct started_server {
  std::string url;          ///< The local one.
  std::string sign_in_link; ///< Only at the store's first start.
};

/// Serves until SIGTERM or SIGINT, and gives the exit code. Reports its own faults on standard
/// error. Calls `ready` once requests are taken.
int serve(const serve_options& options, const std::function<void(const started_server&)>& ready);

} // namespace reeve
