#include "net/workers.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <sys/resource.h>

#include <thread>

namespace reeve {

struct workers::pool {
  boost::asio::io_context queue;
  std::vector<std::jthread> threads;
};

workers::workers(std::size_t count, priority urgency) : pool_(std::make_unique<pool>()) {
  while (pool_->threads.size() < count) {
    pool_->threads.emplace_back([&queue = pool_->queue, urgency] {
      pthread_setname_np(pthread_self(), "reeve-api");
      // On Linux this sets the calling thread's priority only.
      if (urgency == priority::low)
        setpriority(PRIO_PROCESS, 0, 10);
      const auto keep_running = boost::asio::make_work_guard(queue);
      queue.run();
    });
  }
}

workers::~workers() {
  stop();
}

void workers::post(std::function<void()> work) {
  boost::asio::post(pool_->queue, std::move(work));
}

void workers::stop() {
  pool_->queue.stop();
  pool_->threads.clear();
}

} // namespace reeve
