#pragma once

#include "net/http/exchange.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/result.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace reeve {

struct server_options {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0; ///< Zero picks a free one.
  std::string tls_cert;   ///< A PEM file; without it the server speaks plain HTTP.
  std::string tls_key;
  duration header_timeout = std::chrono::seconds{10};
  duration body_timeout = std::chrono::seconds{60};  ///< For each 4 MB.
  duration idle_timeout = std::chrono::seconds{75};  ///< Between requests.
  duration write_timeout = std::chrono::seconds{30}; ///< While the client reads nothing.
  /// Past it the quietest connection is dropped. Zero derives it from the descriptor limit.
  std::size_t max_connections = 0;
  /// Limits the requests that are with a handler and not held. Further ones get 429.
  std::size_t max_pending_requests = 4096;
  /// For the bodies over 64 KB that are being read or handled. Further ones wait, unread, and get
  /// 429 after `room_timeout`.
  std::size_t max_body_bytes_in_flight = 256 * limits::megabyte;
  duration room_timeout = std::chrono::seconds{30};
  /// How fast all bodies together are read past their first 256 KB.
  std::size_t large_bytes_a_second = 250 * limits::megabyte;
  /// Tells apart the senders that share that memory, by a request's head.
  std::function<std::uint64_t(const request&)> sender_of = [](const request& /*head*/) {
    return std::uint64_t{0};
  };
  /// Whether a body past `limits::body_bytes` is streamed to the handler, and not refused.
  std::function<bool(const request&)> may_stream = [](const request& /*head*/) { return false; };
};

/// HTTP/1.1 on one thread of its own. Bounds connections, bodies and the time to send them.
class http_server {
public:
  /// Runs on the server's thread, and so must not block.
  using handler = std::function<void(exchange_ptr)>;

  /// Binds the port, but accepts nothing until `start`.
  static result<std::unique_ptr<http_server>> listen(const server_options& options);

  /// Exchanges may outlive the server.
  virtual ~http_server() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;
  virtual void start(handler handle) = 0;
  /// Stops accepting, closes idle connections, ends held exchanges, and blocks until the rest have
  /// their responses or `patience` has passed.
  virtual void stop(duration patience) = 0;
};

} // namespace reeve
