#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/time.hpp"
#include "runtime/policy/address_guard.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

struct request {
  std::string method;                ///< HEAD comes as GET; the server drops the reply's body.
  std::string path;                  ///< As sent, without the query.
  std::vector<std::string> segments; ///< Percent-decoded, without a trailing empty one.
  std::vector<std::pair<std::string, std::string>> query; ///< Percent-decoded.
  header_list headers;
  std::string body; ///< De-chunked, but still in its content encoding.
  /// The body is too large for memory. `body` is only its start: see `exchange::read_more`.
  bool is_streamed = false;
  std::string query_text; ///< As sent, with its `?`.
  bool is_head = false;
  ip_address peer{}; ///< The other end of its connection.

  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
  /// Empty if it is absent.
  [[nodiscard]] std::string_view header(std::string_view name) const;
};

struct server_response {
  int status = 200;
  std::string body;
  std::string_view content_type = "application/json"; ///< Must be a constant.
  header_list headers;
};

/// An RFC 9457 problem. A 429 or 503 gets `Retry-After`, and a 401 `WWW-Authenticate`.
/// `extra_members` is JSON such as `"errors":[]`.
server_response problem(int status, std::string_view detail, std::string_view extra_members = {});

/// One request and the means to respond to it. Every method is safe on any thread, returns at once,
/// and does nothing once the client has gone or the response is complete. If the last reference is
/// dropped without a response, the client gets a 503.
class exchange {
public:
  virtual ~exchange() = default;

  /// The handler may move the body out.
  virtual request& incoming() = 0;

  /// For a request that `is_streamed`: gives the next piece of its body, on the server's thread. If
  /// the client fails to send it, `take` is dropped without being run.
  using body_taker = std::function<void(std::string piece, bool is_last)>;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the overrides move from it.
  virtual void read_more(body_taker /*take*/) {}

  virtual void reply(server_response response) = 0;

  /// Instead of `reply`: sends a status and headers, whose body follows in pieces. A `reply` after
  /// this cuts the body short, in a way that the client can tell from its end.
  virtual void begin_stream(server_response head) = 0;
  void open_stream(std::string_view content_type) { begin_stream({.content_type = content_type}); }
  /// `written` runs once the piece has been sent, so a slow reader ties up only one piece.
  virtual void write(std::string piece, std::function<void()> written) = 0;
  virtual void close_stream() = 0;

  /// For responses that may take long. Runs `expired` after `span`, or earlier if the server begins
  /// to stop; a later call replaces the earlier one. If the client disconnects or the response is
  /// completed first, `expired` is dropped without being run.
  virtual void hold(duration span, std::function<void(bool stopping)> expired) = 0;
};

using exchange_ptr = std::shared_ptr<exchange>;

} // namespace reeve
