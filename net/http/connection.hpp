#pragma once

// Private to server.cpp, so that Asio's sockets and Beast's parser are compiled only once.

#include "net/http/connection_table.hpp"
#include "net/http/mailbox.hpp"
#include "net/http/request_parser.hpp"
#include "net/http/server.hpp"
#include "net/http/transport.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <utility>

namespace reeve {

/// What a connection needs from its server. Only for the server's thread.
class connection_host {
public:
  explicit connection_host(const server_options& given)
      : options(given), connections(given), room(given.max_body_bytes_in_flight) {}
  virtual ~connection_host() = default;

  /// Called when a connection has changed its phase or has closed.
  virtual void connections_changed() = 0;
  /// Has the bodies that wait for room looked at again, after the present piece of work.
  virtual void room_changed() = 0;

  const server_options options;
  connection_table connections;
  body_room room;
  std::map<body_room::ticket, std::weak_ptr<connection>> waiting_for_room;
  std::shared_ptr<mailbox> commands;
  http_server::handler handle;
  bool stopping = false;
  /// All large bodies together are read at a set rate. The next piece has its turn then.
  io_timer::time_point next_large_read;
};

/// Serves one client's requests, one after the other. Only for the server's thread. Callers must
/// hold a reference, because closing drops the one in the connection table.
class connection : public std::enable_shared_from_this<connection> {
public:
  connection(connection_host& host, tcp_socket socket, asio::ssl::context* tls)
      : host_(host), peer_(peer_of(socket)), timer_(socket.get_executor()),
        transport_(std::move(socket), tls) {}

  void start() {
    position_ = host_.connections.add(shared_from_this());
    host_.connections_changed();
    transport_.open([self = shared_from_this()](io_error error) {
      if (error)
        self->close();
      else
        self->read();
    });
  }

  void execute(connection_command& next) {
    if (!closed_ && next.request_number == request_number_)
      std::visit([this](auto& action) { apply(std::move(action)); }, next.what);
  }

  /// Called when the server is stopping. Closes the connection if it has no request, and ends a
  /// hold.
  void wind_down() {
    if (state() == phase::idle || state() == phase::head)
      close();
    else if (expired_)
      end_hold();
  }

  /// Goes on reading a body that has got room.
  void resume() {
    enter(phase::body);
    if (parser_.value().is_done() || parser_->is_full())
      dispatch();
    else
      parse();
  }

  [[nodiscard]] bool holds_room() const { return room_ != 0; }

  void time_out() {
    if (state() == phase::room)
      refuse_for_room();
    else if (state() == phase::body)
      refuse(problem(408, "the body came too slowly"));
    else
      close();
  }

  void close() {
    if (std::exchange(closed_, true))
      return;
    transport_.close();
    forget_request();
    drop_hold();
    queued_.written.clear();
    sending_.written.clear();
    host_.connections.remove(position_);
    host_.connections_changed();
  }

private:
  /// The data for one socket write.
  struct output {
    std::string bytes;
    std::string body; ///< Sent after `bytes`. It is separate to avoid a copy.
    std::vector<std::function<void()>> written;
  };

  [[nodiscard]] phase state() const { return position_->state; }
  [[nodiscard]] bool wants_request() const { return state() <= phase::body; }

  void enter(phase next) {
    host_.connections.move(position_, next);
    host_.connections_changed();
  }

  // Reading

  void read() {
    if (closed_ || reading_)
      return;
    if (client_finished_)
      return close();
    const auto room = input_.room(state() == phase::idle || state() == phase::held);
    if (room.size() == 0)
      return;
    reading_ = true;
    transport_.read(room, [self = shared_from_this()](io_error error, std::size_t count) {
      self->on_read(error, count);
    });
  }

  void on_read(io_error error, std::size_t count) {
    reading_ = false;
    if (closed_)
      return;
    client_finished_ = error.failed();
    input_.commit(count);
    last_read_bytes_ = count;
    host_.connections.touch(position_);
    if (wants_request())
      return parse();
    if (state() == phase::lingering)
      input_.consume(input_.unread().size());
    // While a request is held, only a read can detect that the client has disconnected.
    if (state() == phase::lingering || state() == phase::held || streaming_)
      read();
  }

  void parse() {
    if (state() == phase::room)
      return;
    // Some clients send an extra line break after a body.
    if (!parser_)
      input_.consume(std::min(input_.unread().find_first_not_of("\r\n"), input_.unread().size()));
    while (!input_.unread().empty()) {
      if (!parser_)
        parser_.emplace(host_.options);
      const auto used = parser_->feed(input_.unread());
      input_.consume(used);
      if (parser_->refusal)
        return refuse(*std::move(parser_->refusal));
      if (!has_room(*parser_))
        return await_room();
      if (parser_->is_done() || parser_->is_full())
        return dispatch();
      if (used == 0)
        break;
    }
    if (parser_)
      await_rest(*parser_);
    if (parser_ && parser_->message.body.size() > limits::least_blob_bytes)
      read_in_turn();
    else
      read();
  }

  /// A fast sender would otherwise keep this thread and its core busy, and small requests would
  /// wait for both.
  void read_in_turn() {
    const auto now = io_timer::clock_type::now();
    const auto turn = std::max(now, host_.next_large_read);
    const io_timer::duration second = std::chrono::seconds{1};
    host_.next_large_read = turn + second * last_read_bytes_ / host_.options.large_bytes_a_second;
    if (turn == now)
      return read();
    timer_.expires_at(turn);
    timer_.async_wait([self = shared_from_this()](io_error /*error*/) { self->read(); });
  }

  bool has_room(const request_parser& parser) {
    const auto received = parser.message.body.size();
    if (received <= body_room::free_bytes || parser.is_streaming)
      return true;
    if (room_ == 0)
      room_ = host_.room.open(host_.options.sender_of(parser.message), parser.most_body_bytes());
    return host_.room.admit(room_, received);
  }

  /// Nothing is read meanwhile, so the rest of the body stays with its sender.
  void await_room() {
    if (host_.room.is_crowded(room_))
      return refuse_for_room();
    host_.waiting_for_room[room_] = weak_from_this();
    enter(phase::room);
    host_.room_changed();
  }

  void refuse_for_room() {
    refuse(problem(429, "large bodies have used up their share of `--memory-limit`; send this one "
                        "again soon"));
  }

  void await_rest(const request_parser& parser) {
    const auto awaited = parser.is_header_done() ? phase::body : phase::head;
    if (state() == awaited)
      return renew_time_limit(parser.message.body.size());
    enter(awaited);
    parts_read_ = 0;
    if (awaited == phase::body && parser.expects_continue) {
      queued_.bytes += "HTTP/1.1 100 Continue\r\n\r\n";
      flush();
    }
  }

  /// A large body on a slow line takes minutes, so each part of it has its own time limit.
  void renew_time_limit(std::size_t received) {
    constexpr std::size_t part_bytes = 4 * limits::megabyte;
    if (const auto parts = received / part_bytes; std::exchange(parts_read_, parts) < parts)
      enter(phase::body);
  }

  void forget_request() {
    if (const auto ended = std::exchange(room_, 0)) {
      host_.room.close(ended);
      host_.waiting_for_room.erase(ended);
      host_.room_changed();
    }
    parser_.reset();
    take_body_ = nullptr;
  }

  /// Responds before the whole request has been read, so the connection cannot be reused.
  void refuse(server_response response) {
    frame_ = {.head_only = parser_ && parser_->frame.head_only};
    forget_request();
    apply(std::move(response));
  }

  void dispatch() {
    frame_ = parser_->frame;
    // The connection cannot be reused after a response that comes before the body's end.
    frame_.keep_alive &= parser_->is_done();
    if (parser_->is_streaming)
      return pass_on_piece();
    if (host_.connections.count(phase::handling) >= host_.options.max_pending_requests) {
      forget_request();
      return apply(problem(429, "the server is overloaded; send the request again soon"));
    }
    if (room_ != 0) {
      host_.room.complete(room_, parser_->message.body.size());
      host_.room_changed();
    }
    parser_->is_streaming = parser_->message.is_streamed = !parser_->is_done();
    parser_->message.peer = peer_;
    const auto call = make_exchange(host_.commands, weak_from_this(), request_number_,
                                    std::exchange(parser_->message, {}), std::exchange(room_, 0));
    if (!parser_->is_streaming)
      parser_.reset();
    response_open_ = true;
    enter(phase::handling);
    if (!runs_cleanly([&] { host_.handle(call); }))
      call->reply(internal_error());
  }

  void apply(connection_command::read_more wanted) {
    if (!parser_)
      return;
    take_body_ = std::move(wanted.take);
    enter(phase::body);
    parse();
  }

  void pass_on_piece() {
    auto piece = std::exchange(parser_.value().message.body, {});
    const bool is_last = parser_->is_done();
    if (is_last)
      parser_.reset();
    enter(phase::handling);
    if (!runs_cleanly([&] { std::exchange(take_body_, nullptr)(std::move(piece), is_last); }))
      apply(internal_error());
  }

  // Responding

  static server_response internal_error() {
    return problem(500, "the server failed; its log says why");
  }

  template <class Work>
  static bool runs_cleanly(const Work& work) {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      spdlog::error(std::string{"a request's handler threw: "} + error.what());
    } catch (...) {
      spdlog::error("a request's handler threw something that is no exception");
    }
    return false;
  }

  void apply(server_response response) {
    if (has_oversized_header(response)) {
      spdlog::error("a request's handler gave a header that is too long to send");
      response = internal_error();
    }
    if (streaming_) {
      // The status has been sent, so the only way to signal the failure is to cut the body short.
      frame_.keep_alive = false;
    } else {
      frame_.keep_alive &= !host_.stopping;
      if (append_head(queued_.bytes, response, frame_))
        queued_.body = std::move(response.body);
    }
    end_response();
  }

  void apply(const connection_command::open_stream& opening) {
    if (std::exchange(streaming_, true))
      return;
    frame_.keep_alive &= !host_.stopping && !frame_.http_1_0;
    append_stream_head(queued_.bytes, opening.head, frame_);
    if (frame_.head_only)
      return end_response();
    flush();
    read();
  }

  void apply(connection_command::write next) {
    if (!streaming_)
      return;
    append_stream_piece(queued_.bytes, next.piece, frame_);
    if (next.written)
      queued_.written.push_back(std::move(next.written));
    flush();
  }

  void apply(connection_command::close_stream /*closing*/) {
    if (!streaming_)
      return apply(internal_error());
    append_stream_end(queued_.bytes, frame_);
    end_response();
  }

  void apply(connection_command::hold next) {
    constexpr duration longest = std::chrono::years{10};
    expired_ = std::move(next.expired);
    if (state() == phase::handling)
      enter(phase::held);
    timer_.expires_after(host_.stopping ? duration{} : std::min(next.span, longest));
    // A wait that has fired cannot be cancelled, so each one checks that it is still the latest.
    timer_.async_wait([self = shared_from_this(), number = ++holds_](io_error /*error*/) {
      if (number == self->holds_)
        self->end_hold();
    });
    read();
  }

  void end_hold() {
    const auto expired = std::exchange(expired_, nullptr);
    ++holds_;
    if (expired && !runs_cleanly([&] { expired(host_.stopping); }))
      apply(internal_error());
  }

  void drop_hold() {
    expired_ = nullptr;
    ++holds_;
    timer_.cancel();
  }

  void end_response() {
    forget_request();
    ++request_number_;
    response_open_ = false;
    streaming_ = false;
    drop_hold();
    flush();
  }

  // Writing

  void flush() {
    // A 100 Continue leaves the body's time limit running.
    const bool interim = state() == phase::body && parser_;
    if (!interim && state() != phase::writing)
      enter(phase::writing);
    if (std::exchange(writing_, true))
      return;
    std::swap(sending_, queued_);
    sent_ = 0;
    write_rest();
  }

  void write_rest() {
    const auto sent_of_body = sent_ - std::min(sent_, sending_.bytes.size());
    transport_.write(
        {asio::buffer(sending_.bytes) + sent_, asio::buffer(sending_.body) + sent_of_body},
        [self = shared_from_this()](io_error error, std::size_t count) {
          self->on_written(error, count);
        });
  }

  void on_written(io_error error, std::size_t count) {
    if (closed_ || error)
      return close();
    sent_ += count;
    if (sent_ < sending_.bytes.size() + sending_.body.size()) {
      if (state() == phase::writing)
        enter(phase::writing);
      return write_rest();
    }
    writing_ = false;
    const auto callbacks = recycle(sending_);
    const bool clean = runs_cleanly([&] {
      for (const auto& written : callbacks)
        written();
    });
    if (!clean)
      close();
    else if (state() == phase::writing)
      after_write();
  }

  /// Empties `used`, and keeps only as much storage as a head needs.
  static std::vector<std::function<void()>> recycle(output& used) {
    constexpr std::size_t kept_bytes = 4096;
    used.bytes.clear();
    if (used.bytes.capacity() > kept_bytes)
      used.bytes.shrink_to_fit();
    std::string{}.swap(used.body);
    return std::exchange(used.written, {});
  }

  void after_write() {
    if (!queued_.bytes.empty() || !queued_.written.empty()) {
      enter(phase::writing);
      flush();
    } else if (response_open_) {
      enter(phase::held);
    } else if (frame_.keep_alive && !host_.stopping) {
      enter(phase::idle);
      parse();
    } else {
      linger();
    }
  }

  /// Closing with unread input would reset the connection, and the client could lose the response.
  void linger() {
    enter(phase::lingering);
    input_.consume(input_.unread().size());
    transport_.finish([self = shared_from_this()] { self->read(); });
  }

  connection_host& host_;
  ip_address peer_;
  connection_table::position position_;
  io_timer timer_; ///< For a large body's next turn, and later for a hold.
  transport transport_;
  bool closed_ = false;

  input_buffer input_;
  std::optional<request_parser> parser_;
  body_room::ticket room_ = 0;
  exchange::body_taker take_body_;
  std::size_t last_read_bytes_ = 0;
  std::size_t parts_read_ = 0;
  bool reading_ = false;
  bool client_finished_ = false;

  std::uint64_t request_number_ = 0;
  framing frame_;
  bool response_open_ = false;
  bool streaming_ = false;
  std::function<void(bool)> expired_;
  std::uint64_t holds_ = 0;

  output queued_;
  output sending_;
  std::size_t sent_ = 0;
  bool writing_ = false;
};

} // namespace reeve
