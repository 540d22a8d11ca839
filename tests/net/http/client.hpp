#pragma once

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace reeve {

/// A blocking client on loopback that sends exactly the bytes it is given.
class raw_client {
public:
  explicit raw_client(std::uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const timeval patience{10, 0};
    const int on = 1;
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      ::close(socket_);
      throw std::runtime_error{"cannot connect"};
    }
  }
  raw_client(const raw_client&) = delete;
  raw_client& operator=(const raw_client&) = delete;
  ~raw_client() {
    SSL_free(tls_);
    ::close(socket_);
  }

  bool start_tls(int version) {
    std::signal(SIGPIPE, SIG_IGN);
    auto* context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_min_proto_version(context, version);
    SSL_CTX_set_max_proto_version(context, version);
    tls_ = SSL_new(context);
    SSL_CTX_free(context);
    SSL_set_fd(tls_, socket_);
    return SSL_connect(tls_) == 1;
  }

  bool send(std::string_view bytes) {
    const auto count = tls_ != nullptr
                           ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                           : ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    return count == static_cast<ssize_t>(bytes.size());
  }

  void finish_sending() const { shutdown(socket_, SHUT_WR); }

  /// Everything up to and including `end`, or as much as came.
  std::string read_through(std::string_view end) {
    while (received_.find(end) == std::string::npos)
      if (receive() <= 0)
        return take(received_.size());
    return take(received_.find(end) + end.size());
  }

  /// The next response, with the body that its Content-Length promises.
  std::string read_response() {
    const auto head = read_through("\r\n\r\n");
    constexpr std::string_view label = "Content-Length: ";
    const auto at = head.find(label);
    const auto length = at == std::string::npos ? 0 : std::stoul(head.substr(at + label.size()));
    while (received_.size() < length && receive() > 0) {
    }
    return head + take(length);
  }

  std::string ask(std::string_view bytes) { return send(bytes) ? read_response() : "not sent"; }

  /// Everything until the server closes. Throws if it does not.
  std::string read_to_end() {
    ssize_t count = 0;
    while ((count = receive()) > 0) {
    }
    if (count < 0 && errno == EAGAIN)
      throw std::runtime_error{"the connection stayed open"};
    return take(received_.size());
  }

  /// Whether the server neither sends nor closes for that long.
  [[nodiscard]] bool silent_for(std::chrono::milliseconds span) const {
    pollfd watched{socket_, POLLIN, 0};
    return poll(&watched, 1, static_cast<int>(span.count())) == 0;
  }

private:
  ssize_t receive() {
    std::array<char, 65536> piece{};
    const auto count = tls_ != nullptr ? SSL_read(tls_, piece.data(), piece.size())
                                       : recv(socket_, piece.data(), piece.size(), 0);
    if (count > 0)
      received_.append(piece.data(), static_cast<std::size_t>(count));
    return count;
  }

  std::string take(std::size_t count) {
    auto taken = received_.substr(0, count);
    received_.erase(0, count);
    return taken;
  }

  int socket_;
  SSL* tls_ = nullptr;
  std::string received_;
};

} // namespace reeve
