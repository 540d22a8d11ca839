#pragma once

#include "runtime/policy/address_guard.hpp"

// Private to server.cpp, so that Asio's sockets and Beast's parser are compiled only once.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>

#include <array>
#include <cstring>
#include <memory>
#include <string_view>

namespace reeve {

namespace asio = boost::asio;

// Naming the executor spares each operation Asio's type-erased one.
using io_executor = asio::io_context::executor_type;
using io_error = boost::system::error_code;
using tcp_socket = asio::basic_stream_socket<asio::ip::tcp, io_executor>;
using io_timer =
    asio::basic_waitable_timer<std::chrono::steady_clock,
                               asio::wait_traits<std::chrono::steady_clock>, io_executor>;

/// All zeros if the client has gone.
inline ip_address peer_of(const tcp_socket& socket) {
  io_error error;
  const auto address = socket.remote_endpoint(error).address();
  if (error)
    return {};
  return (address.is_v4() ? make_address_v6(asio::ip::v4_mapped, address.to_v4()) : address.to_v6())
      .to_bytes();
}

/// Bytes that were received and are not parsed yet. It is small until a read fills it.
class input_buffer {
public:
  /// Larger than any one thing that the parser must see whole.
  static constexpr std::size_t large = std::size_t{80} * 1024;

  [[nodiscard]] std::string_view unread() const { return {bytes_.get() + begin_, end_ - begin_}; }
  /// Safe while a read is under way.
  void consume(std::size_t count) { begin_ += count; }
  void commit(std::size_t count) { end_ += count; }

  /// Where the next read goes. `at_rest` lets an empty buffer become small again.
  asio::mutable_buffer room(bool at_rest) {
    const auto kept = unread();
    auto wanted = end_ == capacity_ ? large : capacity_;
    if (at_rest && kept.empty())
      wanted = small;
    auto fresh = wanted == capacity_ ? nullptr : allocate(wanted);
    std::memmove(fresh ? fresh.get() : bytes_.get(), kept.data(), kept.size());
    if (fresh)
      bytes_ = std::move(fresh);
    capacity_ = wanted;
    begin_ = 0;
    end_ = kept.size();
    return {bytes_.get() + end_, capacity_ - end_};
  }

private:
  using storage = std::unique_ptr<char[]>;
  static constexpr std::size_t small = 4096;
  static storage allocate(std::size_t size) { return std::make_unique_for_overwrite<char[]>(size); }

  storage bytes_ = allocate(small);
  std::size_t capacity_ = small;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

/// A socket, with or without TLS. One read and one write may be under way at a time.
class transport {
public:
  transport(tcp_socket socket, asio::ssl::context* tls) : socket_(std::move(socket)) {
    if (tls != nullptr)
      tls_ = std::make_unique<asio::ssl::stream<tcp_socket&>>(socket_, *tls);
  }

  template <class Done>
  void open(Done done) {
    if (tls_)
      tls_->async_handshake(asio::ssl::stream_base::server, std::move(done));
    else
      done(io_error{});
  }

  template <class Done>
  void read(asio::mutable_buffer room, Done done) {
    if (tls_ && !finished_)
      tls_->async_read_some(room, std::move(done));
    else
      socket_.async_read_some(room, std::move(done));
  }

  template <class Done>
  void write(const std::array<asio::const_buffer, 2>& bytes, Done done) {
    if (tls_)
      tls_->async_write_some(bytes, std::move(done));
    else
      socket_.async_write_some(bytes, std::move(done));
  }

  /// Shuts down the sending side. Data that is read afterwards can only be discarded.
  template <class Done>
  void finish(Done done) {
    finished_ = true;
    auto half_close = [this, done = std::move(done)](io_error error) {
      socket_.shutdown(tcp_socket::shutdown_send, error);
      done();
    };
    if (!tls_)
      return half_close({});
    // Sends our close_notify without waiting for the client's.
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    tls_->async_shutdown(std::move(half_close));
  }

  void close() {
    io_error ignored;
    socket_.close(ignored);
  }

private:
  tcp_socket socket_;
  std::unique_ptr<asio::ssl::stream<tcp_socket&>> tls_;
  bool finished_ = false;
};

} // namespace reeve
