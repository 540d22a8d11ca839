#include "net/mcp/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <csignal>
#include <deque>
#include <utility>

namespace reeve::mcp {
namespace {

namespace asio = boost::asio;
using stream = asio::posix::stream_descriptor;

/// Asio may still run a handler that was ready when its wait was cancelled.
auto unless_dropped(const subscription& wait, event_loop::task next) {
  return [weak = std::weak_ptr{wait}, next = std::move(next)](boost::system::error_code) {
    if (!weak.expired())
      next();
  };
}

class asio_loop final : public event_loop {
public:
  void run() override {
    // A write to a process that has died must fail, and not end this one.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    context_.run();
  }

  void post(task next) override { asio::post(context_, std::move(next)); }

  void post_in_series(task next) override {
    post([this, next = std::move(next)]() mutable {
      series_.push_back(std::move(next));
      if (series_.size() == 1)
        run_first_in_series();
    });
  }

  subscription hold() override {
    using guard = asio::executor_work_guard<asio::io_context::executor_type>;
    return std::make_shared<guard>(context_.get_executor());
  }

  subscription after(duration delay, task next) override {
    auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    timer->async_wait(unless_dropped(timer, std::move(next)));
    return timer;
  }

  subscription when_readable(int descriptor, task next) override {
    return when(stream::wait_read, descriptor, std::move(next));
  }

  subscription when_writable(int descriptor, task next) override {
    return when(stream::wait_write, descriptor, std::move(next));
  }

private:
  /// Watches a descriptor that it does not own.
  struct borrowed_stream : stream {
    using stream::stream;
    ~borrowed_stream() { release(); }
  };

  subscription when(stream::wait_type readiness, int descriptor, task next) {
    auto watched = std::make_shared<borrowed_stream>(context_, descriptor);
    watched->async_wait(readiness, unless_dropped(watched, std::move(next)));
    return watched;
  }

  void run_first_in_series() {
    std::exchange(series_.front(), nullptr)();
    post([this] {
      series_.pop_front();
      if (!series_.empty())
        run_first_in_series();
    });
  }

  asio::io_context context_{1};
  std::deque<task> series_;
};

} // namespace

std::shared_ptr<event_loop> event_loop::make() {
  return std::make_shared<asio_loop>();
}

} // namespace reeve::mcp
