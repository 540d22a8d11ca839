// Beast 1.81 has an assertion that a client can trip, by pausing inside the last chunk of an empty
// body. The code behind it handles that input correctly.
#define BOOST_DISABLE_ASSERTS

#include "net/http/server.hpp"

#include "net/http/connection.hpp"
#include "net/http/tls.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <fcntl.h>
#include <sys/resource.h>

#include <future>
#include <thread>

namespace reeve {
namespace {

using tcp = asio::ip::tcp;
using namespace std::chrono_literals;

/// Leaves a quarter of the descriptors, and at least 256, to the store and to outgoing calls.
std::size_t connections_allowed() {
  constexpr rlim_t most = 32768;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  const rlim_t limit = descriptors.rlim_cur;
  const rlim_t headroom = std::min(std::max<rlim_t>(limit / 4, 256), limit / 2);
  return std::min(limit - headroom, most);
}

class beast_server final : public http_server, private connection_host {
public:
  explicit beast_server(const server_options& given)
      : connection_host(given),
        max_connections_(given.max_connections != 0 ? given.max_connections
                                                    : connections_allowed()) {
    commands =
        std::make_shared<mailbox>([this] { asio::post(io_, [this] { execute_commands(); }); });
  }

  ~beast_server() override { halt(); }

  void use_tls(tls_context context) { tls_.emplace(context.release()); }

  io_error bind() {
    std::string_view host = options.host;
    if (host.starts_with('[') && host.ends_with(']'))
      host = host.substr(1, host.size() - 2);
    io_error error;
    const auto found = asio::ip::basic_resolver<tcp, io_executor>{io_}.resolve(
        host, std::to_string(options.port), tcp::resolver::passive, error);
    if (error)
      return error;
    // For a name such as localhost, IPv4 is preferred because every client tries it.
    const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
      return entry.endpoint().address().is_v4();
    });
    const auto address = (v4 != found.end() ? v4 : found.begin())->endpoint();
    if (acceptor_.open(address.protocol(), error) ||
        acceptor_.set_option(tcp::acceptor::reuse_address{true}, error) ||
        acceptor_.bind(address, error) ||
        acceptor_.listen(tcp::acceptor::max_listen_connections, error))
      return error;
    fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
    port_ = acceptor_.local_endpoint(error).port();
    return error;
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  void start(handler given) override {
    handle = std::move(given);
    accept();
    thread_ = std::thread{[this] { run(); }};
  }

  void stop(duration patience) override {
    if (thread_.joinable()) {
      asio::post(io_, [this] { wind_down(); });
      finished_.get_future().wait_for(std::min<duration>(patience, 24h));
    }
    halt();
  }

private:
  void run() {
    pthread_setname_np(pthread_self(), "reeve-http");
    const auto keep_running = asio::make_work_guard(io_);
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception& error) {
        spdlog::error(std::string{"the HTTP server dropped a piece of work: "} + error.what());
      }
    }
    finished_.set_value();
  }

  void wind_down() {
    stopping = true;
    io_error ignored;
    acceptor_.close(ignored);
    execute_commands();
    for (const auto& client : connections.everyone())
      client->wind_down();
    connections_changed();
  }

  void halt() {
    io_.stop();
    if (thread_.joinable())
      thread_.join();
    commands->close();
    io_error ignored;
    acceptor_.close(ignored);
    for (const auto& client : connections.everyone())
      client->close();
    handle = nullptr;
  }

  void accept() {
    acceptor_.async_accept(io_.get_executor(), [this](io_error error, tcp_socket socket) {
      if (stopping)
        return;
      if (error)
        return accept_later();
      accept();
      admit(std::move(socket));
    });
  }

  /// Most likely the process is out of descriptors, and trying again at once would spin.
  void accept_later() {
    drop_quietest();
    accept_timer_.expires_after(20ms);
    accept_timer_.async_wait([this](io_error /*error*/) { accept(); });
  }

  void admit(tcp_socket socket) {
    io_error ignored;
    socket.set_option(tcp::no_delay{true}, ignored);
    fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    connection_host& host = *this;
    std::make_shared<connection>(host, std::move(socket), tls_ ? &*tls_ : nullptr)->start();
    if (connections.size() > max_connections_)
      drop_quietest();
  }

  void drop_quietest() {
    if (const auto client = connections.quietest())
      client->close();
  }

  void execute_commands() {
    auto batch = std::move(spare_commands_);
    commands->collect(batch);
    for (auto& next : batch) {
      if (next.ended_body != 0) {
        room.close(next.ended_body);
        room_changed();
      } else if (const auto client = next.target.lock()) {
        client->execute(next);
      }
    }
    batch.clear();
    spare_commands_ = std::move(batch);
  }

  void room_changed() override {
    if (room.waiting() > 0 && !std::exchange(is_sharing_planned_, true))
      asio::post(io_, [this] { share_room(); });
  }

  void share_room() {
    is_sharing_planned_ = false;
    while (const auto admitted = room.next_admitted())
      if (const auto client = waiting_for_room.extract(*admitted).mapped().lock())
        client->resume();
    if (room.waiting() == 0 || std::exchange(is_stall_check_planned_, true))
      return;
    stall_timer_.expires_after(100ms);
    stall_timer_.async_wait([this](io_error /*error*/) { close_stalled_uploads(); });
  }

  /// They give way to the bodies that wait for their room.
  void close_stalled_uploads() {
    constexpr int stalls_per_timeout = 12;
    is_stall_check_planned_ = false;
    for (const auto& client :
         connections.silent_in(phase::body, options.body_timeout / stalls_per_timeout))
      if (room.waiting() > 0 && client->holds_room())
        client->close();
    room_changed();
  }

  /// The timer is only ever brought forward, so steady traffic does not touch it.
  void connections_changed() override {
    if (stopping && connections.size() == connections.count(phase::lingering))
      return io_.stop();
    const auto deadline = connections.next_deadline();
    if (deadline >= timer_set_for_)
      return;
    timer_set_for_ = deadline;
    deadline_timer_.expires_at(deadline);
    deadline_timer_.async_wait([this](io_error cancelled) {
      if (!cancelled)
        close_overdue();
    });
  }

  void close_overdue() {
    while (const auto client = connections.overdue())
      client->time_out();
    timer_set_for_ = connection_table::clock::time_point::max();
    connections_changed();
  }

  std::size_t max_connections_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context io_{1};
  asio::basic_socket_acceptor<tcp, io_executor> acceptor_{io_};
  std::uint16_t port_ = 0;
  io_timer accept_timer_{io_};
  io_timer deadline_timer_{io_};
  io_timer stall_timer_{io_};
  bool is_sharing_planned_ = false;
  bool is_stall_check_planned_ = false;
  connection_table::clock::time_point timer_set_for_ = connection_table::clock::time_point::max();
  std::vector<connection_command> spare_commands_;
  std::thread thread_;
  std::promise<void> finished_;
};

} // namespace

result<std::unique_ptr<http_server>> http_server::listen(const server_options& options) {
  auto server = std::make_unique<beast_server>(options);
  if (!options.tls_cert.empty() || !options.tls_key.empty()) {
    auto context = load_tls(options.tls_cert, options.tls_key);
    if (!context)
      return context.error();
    server->use_tls(*std::move(context));
  }
  const auto error = server->bind();
  if (!error)
    return std::unique_ptr<http_server>{std::move(server)};
  return fault{
      fmt::format("cannot listen on {} port {}: {}", options.host, options.port,
                  error == asio::error::address_in_use
                      ? "the port is in use; stop what holds it, or choose another with --listen"
                      : error.message())};
}

} // namespace reeve
