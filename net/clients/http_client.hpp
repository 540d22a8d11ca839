#pragma once

#include "net/clients/spool.hpp"
#include "runtime/calls/call_needs.hpp"
#include "runtime/model/call.hpp"
#include "runtime/policy/address_guard.hpp"

#include <functional>
#include <memory>

namespace reeve {

/// Both run on the client's thread, and must not block.
struct http_listener {
  /// Runs exactly once, and last.
  std::function<void(result<http_response, call_failure>)> done;
  /// If set, gets the body of a 2xx `text/event-stream` as it arrives, in place of `done`'s
  /// response. `head` has no body. Returning false closes the connection, and counts as success.
  /// The listener bounds what it keeps; the client bounds only other bodies.
  std::function<bool(const http_response& head, std::string_view bytes)> streamed;
  /// Holds the request's files, and takes a reply that becomes one.
  file_store files;
};

/// Outgoing HTTP on one thread of its own, behind the address guard. It never sends a write twice
/// and follows no redirect. Safe on any thread, its own too. Destroying it aborts what is left.
/// Calls to one origin beyond `connections_per_origin` are queued until their timeout.
class http_client {
public:
  /// `allowed` holds the `--allow-host` values. With `replies`, a body that is not small is
  /// spooled.
  static std::unique_ptr<http_client> make(std::vector<allowed_host> allowed,
                                           std::shared_ptr<spool> replies = nullptr);
  virtual ~http_client() = default;

  virtual void send(std::string group, http_request request, duration timeout,
                    http_listener listener) = 0;
  virtual void abort(std::string group) = 0;
  /// Null if it was given none.
  [[nodiscard]] virtual std::shared_ptr<spool> replies() const = 0;
};

} // namespace reeve
