#include "net/clients/event_stream.hpp"
#include "net/clients/http_client.hpp"
#include "net/mcp/line_spooler.hpp"
#include "net/mcp/messages.hpp"
#include "net/mcp/transport.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"

#include <fmt/core.h>

#include <atomic>
#include <map>

namespace reeve::mcp {
namespace {

using kind = call_failure::kind;
using namespace std::chrono_literals;

/// The attempt enforces the deadline by calling `cut`, so HTTP needs none of its own.
constexpr duration no_timeout = std::chrono::years{1};
constexpr duration one_way_timeout = 30s;
constexpr duration parting_time = 2s;
constexpr duration default_retry = 1s;
constexpr duration shortest_retry = 10ms;
constexpr duration longest_retry = 1min;
constexpr int max_fruitless_resumptions = 3;
/// Bounds the memory for a server that sends requests and never accepts the responses.
constexpr std::size_t max_exchanges = 10'000;
constexpr std::size_t excerpt_characters = 300;

/// The transport's own exchanges have negative ids. This one is the stream of server messages.
constexpr request_id listening = -1;

std::string new_group() {
  static std::atomic<std::uint64_t> last;
  return fmt::format("mcp/{}", ++last);
}

call_failure too_large() {
  return {kind::unusable, fmt::format("the MCP server sent a message larger than {} MB",
                                      limits::body_bytes / limits::megabyte)};
}

std::string describe_status(const http_response& reply) {
  const auto body = to_valid_utf8(trim(reply.body));
  auto text = fmt::format("HTTP {}", reply.status);
  if (reply.status == 401 || reply.status == 403)
    text += " (check the connector's token or headers)";
  if (reply.status / 100 == 3)
    text += " (redirects are not followed)";
  return body.empty() ? text : text + ": " + shorten(body, excerpt_characters);
}

/// The specification asks for 404, but servers built on its examples say 400.
bool has_forgotten_session(const http_response& reply) {
  return reply.status == 404 ||
         (reply.status == 400 && to_lower(reply.body).find("session id") != std::string::npos);
}

class http_transport final : public transport, public std::enable_shared_from_this<http_transport> {
public:
  http_transport(std::shared_ptr<event_loop> loop, http_client& client, mcp_endpoint endpoint,
                 message_handler received)
      : loop_(std::move(loop)), client_(client), endpoint_(std::move(endpoint)),
        received_(std::move(received)) {}

  void request(request_id id, outgoing message, response_handler handler) override {
    auto& open = exchanges_[id];
    open.handler = std::move(handler);
    open.resumable = message.resumable;
    open.opens_session = message.opens_session;
    open.headers = message.headers;
    send(id, "POST", std::move(message), no_timeout);
  }

  void cut(request_id id, kind why) override {
    const auto found = exchanges_.find(id);
    if (found == exchanges_.end())
      return;
    found->second.cut_as = why;
    if (found->second.pause)
      return complete(id, call_failure{why, "the MCP server did not answer", true});
    // Only the HTTP client knows whether the request was sent, so it reports the outcome.
    client_.abort(found->second.group);
  }

  void send_one_way(outgoing message, event_loop::task sent) override {
    if (!sent && exchanges_.size() >= max_exchanges)
      return;
    const auto id = --last_own_id_;
    if (sent)
      exchanges_[id].handler = [sent = std::move(sent)](const request_outcome&) { sent(); };
    send(id, "POST", std::move(message), one_way_timeout);
  }

  void listen(const header_list& headers) override {
    if (offers_stream_ && !exchanges_.contains(listening))
      send(listening, "GET", {{}, headers}, no_timeout);
  }

  void close(header_list headers) override {
    drop_from(listening);
    if (!session_id_.empty())
      send(--last_own_id_, "DELETE", {{}, std::move(headers)}, parting_time);
    if (exchanges_.empty())
      return;
    self_ = shared_from_this();
    parting_ = loop_->after(parting_time, while_alive(this, [](http_transport& self) {
                              self.drop_from(self.last_own_id_);
                            }));
  }

private:
  struct exchange {
    response_handler handler;
    header_list headers;
    bool resumable = false;
    bool opens_session = false;
    bool in_session = false;
    std::string group; ///< The abort group of its latest HTTP request.
    event_stream events;
    std::string last_event_id;
    duration retry = default_retry;
    bool resumed = false;
    int fruitless_resumptions = 0;
    subscription pause; ///< The delay before the stream is resumed.
    std::optional<kind> cut_as;
  };

  void send(request_id id, std::string_view method, outgoing message, duration timeout) {
    auto& open = exchanges_[id];
    open.group = new_group();
    open.in_session = !session_id_.empty();
    auto headers = std::move(message.headers);
    if (method == "POST")
      headers.emplace_back("Content-Type", "application/json");
    headers.emplace_back("Accept", method == "GET" ? "text/event-stream"
                                                   : "application/json, text/event-stream");
    if (open.in_session)
      headers.emplace_back("Mcp-Session-Id", session_id_);
    for (const auto& given : endpoint_.headers)
      if (!find_header(headers, given.first))
        headers.push_back(given);
    client_.send(open.group,
                 {std::string{method}, endpoint_.url, std::move(headers), std::move(message.text),
                  endpoint_.trusted_host},
                 timeout, listener_for(id));
  }

  /// Forwards the HTTP client's callbacks to the loop's thread.
  http_listener listener_for(request_id id) {
    auto done = [id, loop = loop_, take = while_alive(this, &http_transport::on_end)](
                    result<http_response, call_failure> outcome) {
      loop->post_in_series(
          [id, take, outcome = std::move(outcome)] { take(id, with_body(outcome)); });
    };
    auto streamed = [id, loop = loop_, take = while_alive(this, &http_transport::on_piece),
                     backlog = std::make_shared<std::atomic<std::size_t>>(),
                     lines = line_spooler{client_.replies()}](const http_response& head,
                                                              std::string_view bytes) mutable {
      auto piece = lines.take(bytes);
      if (!piece)
        return true;
      const bool keeping_up = (*backlog += piece->size()) <= 2 * limits::body_bytes;
      loop->post_in_series([id, take, backlog, head, piece = *std::move(piece)] {
        *backlog -= piece.size();
        take(id, head, piece);
      });
      return keeping_up;
    };
    return {std::move(done), std::move(streamed)};
  }

  void on_piece(request_id id, const http_response& head, const line_spooler::piece& piece) {
    if (const auto bytes = piece.read())
      on_bytes(id, head, *bytes);
    else
      complete(id, call_failure{kind::unusable, bytes.error().message, true});
  }

  void on_bytes(request_id id, const http_response& head, std::string_view bytes) {
    if (!exchanges_.contains(id))
      return;
    note_session(id, head);
    auto& open = exchanges_[id];
    std::vector<json::value> messages;
    const bool fits = open.events.feed(bytes, [&](const sse_event& event) {
      note_position(open, event);
      if (event.type == "message")
        std::ranges::move(read_messages(event.data), std::back_inserter(messages));
    });
    deliver(std::move(messages), head.status);
    if (!fits)
      complete(id, too_large());
  }

  static void note_position(exchange& open, const sse_event& event) {
    if (!event.id.empty() && event.id != open.last_event_id) {
      open.last_event_id = event.id;
      open.fruitless_resumptions = 0;
    }
    open.retry = std::clamp(event.retry.value_or(open.retry), shortest_retry, longest_retry);
  }

  void note_session(request_id id, const http_response& head) {
    if (exchanges_[id].opens_session && head.status / 100 == 2)
      session_id_ = find_header(head.headers, "mcp-session-id").value_or("");
  }

  void deliver(std::vector<json::value> messages, int status) {
    for (auto& message : messages) {
      if (!is_response(message))
        loop_->post([received = received_, message = std::move(message)] { received(message); });
      else if (const auto id = integer_member(message, "id"); id >= 0)
        complete(*id, response{std::move(message), status});
    }
  }

  void on_end(request_id id, const result<http_response, call_failure>& outcome) {
    if (!exchanges_.contains(id))
      return;
    if (id == listening && outcome && outcome->status == 405)
      offers_stream_ = false;
    if (id < 0)
      return complete(id, response{});
    if (outcome && !exchanges_[id].resumed)
      take_reply(id, *outcome);
    if (!exchanges_.contains(id))
      return;
    if (outcome)
      return resume_or_fail(id,
                            {kind::lost, "the MCP server ended its reply without an answer", true});
    resume_or_fail(id, outcome.error());
  }

  /// Completes the request, unless the response was a stream.
  void take_reply(request_id id, const http_response& reply) {
    note_session(id, reply);
    if (exchanges_[id].in_session && has_forgotten_session(reply))
      return complete(id, response{bare_error(reply), reply.status, true});
    auto messages = read_messages(reply.body);
    if (reply.status / 100 == 2) {
      deliver(std::move(messages), reply.status);
      if (!reply.body.empty())
        complete(id, call_failure{kind::unusable, "the reply is not an MCP server's answer: " +
                                                      describe_status(reply)});
    } else if (reply.status == 429) {
      const auto now = std::chrono::floor<duration>(std::chrono::system_clock::now());
      complete(id,
               call_failure{kind::not_sent, "the MCP server refused with " + describe_status(reply),
                            true, retry_after(reply.headers, now)});
    } else if (reply.status == 408 || reply.status >= 500) {
      // Even a 408 or a 503 may come from a proxy that had passed the call on.
      complete(id, call_failure{kind::lost, "the MCP server failed with " + describe_status(reply),
                                true});
    } else {
      const bool explained = messages.size() == 1 && member(messages[0], "error") != nullptr &&
                             reply.status != 401 && reply.status != 403;
      complete(id, response{explained ? std::move(messages[0]) : bare_error(reply), reply.status});
    }
  }

  static json::value bare_error(const http_response& reply) {
    return json::object{{"error", json::object{{"message", describe_status(reply)}}}};
  }

  void resume_or_fail(request_id id, call_failure failure) {
    auto& open = exchanges_[id];
    // The original request reached the server, however the attempt to resume failed.
    if (open.resumed)
      failure = {kind::lost, "the MCP server's stream broke and could not be resumed", true};
    if (open.cut_as && !never_left(failure))
      return complete(id, call_failure{*open.cut_as, "the MCP server did not answer", true});
    if (failure.what != kind::lost || !open.resumable || open.last_event_id.empty() ||
        open.fruitless_resumptions++ == max_fruitless_resumptions)
      return complete(id, std::move(failure));
    open.pause = loop_->after(open.retry,
                              while_alive(this, [id](http_transport& self) { self.resume(id); }));
  }

  void resume(request_id id) {
    auto& open = exchanges_.at(id);
    open.pause.reset();
    open.resumed = true;
    open.opens_session = false;
    open.events = event_stream{};
    auto headers = open.headers;
    headers.emplace_back("Last-Event-ID", open.last_event_id);
    send(id, "GET", {{}, std::move(headers)}, no_timeout);
  }

  void complete(request_id id, request_outcome outcome) {
    const auto found = exchanges_.find(id);
    if (found == exchanges_.end())
      return;
    if (found->second.handler)
      loop_->post([handler = std::move(found->second.handler),
                   outcome = std::move(outcome)]() mutable { handler(std::move(outcome)); });
    drop(id);
  }

  void drop(request_id id) {
    client_.abort(exchanges_.extract(id).mapped().group);
    if (exchanges_.empty()) {
      parting_.reset();
      self_.reset();
    }
  }

  void drop_from(request_id first) {
    while (!exchanges_.empty() && exchanges_.rbegin()->first >= first)
      drop(exchanges_.rbegin()->first);
  }

  std::shared_ptr<event_loop> loop_;
  http_client& client_;
  mcp_endpoint endpoint_;
  message_handler received_;
  std::string session_id_;
  bool offers_stream_ = true;
  request_id last_own_id_ = listening;
  std::map<request_id, exchange> exchanges_;
  subscription parting_;
  std::shared_ptr<http_transport> self_; ///< Keeps it alive until `close` has finished.
};

} // namespace

std::shared_ptr<transport> connect_http(std::shared_ptr<event_loop> loop, http_client& client,
                                        const mcp_endpoint& endpoint,
                                        transport::message_handler received) {
  return std::make_shared<http_transport>(std::move(loop), client, endpoint, std::move(received));
}

} // namespace reeve::mcp
