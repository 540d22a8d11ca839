#include "actors/heavy_threads.hpp"

#include "actors/memory.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <utility>

namespace reeve {
namespace {

constexpr int niceness = 10;
constexpr std::chrono::seconds between_tidyings{3};

} // namespace

heavy_threads::heavy_threads(node_context& node) : node_(&node) {
  const auto& shares = node.memory();
  medium_.load = &node.medium_load;
  large_.load = &node.large_load;
  medium_.most_threads = shares.medium_threads;
  large_.most_threads = shares.large_threads;
  // One workspace leaves a thread to the others, unless there is only one.
  for (auto* each : {&medium_, &large_})
    each->most_for_workspace = std::max<std::size_t>(each->most_threads - 1, 1);
}

void heavy_threads::post(work_tier tier, const work_owner& owner, std::function<void()> work) {
  auto& own = tier == work_tier::large ? large_ : medium_;
  const std::lock_guard lock{mutex_};
  if (is_stopped_)
    return;
  own.queue.push(owner, std::move(work));
  if (auto& started = started_[&own];
      ++own.load->waiting > own.idle && started < own.most_threads) {
    ++started;
    threads_.emplace_back([this, &own] { work_until_stopped(own); });
  }
  own.has_work.notify_one();
}

void heavy_threads::stop() {
  std::unique_lock lock{mutex_};
  is_stopped_ = true;
  const auto dropped =
      std::array{std::exchange(medium_.queue, {}), std::exchange(large_.queue, {})};
  const auto to_join = std::exchange(threads_, {});
  lock.unlock();
  medium_.has_work.notify_all();
  large_.has_work.notify_all();
}

void heavy_threads::work_until_stopped(pool& own) {
  pthread_setname_np(pthread_self(), &own == &large_ ? "reeve-large" : "reeve-medium");
  // On Linux this sets the calling thread's priority only.
  setpriority(PRIO_PROCESS, 0, niceness);
  std::unique_lock lock{mutex_};
  while (!is_stopped_)
    if (!run_next(own, lock))
      wait_and_tidy(own, lock);
}

bool heavy_threads::run_next(pool& own, std::unique_lock<std::mutex>& lock) {
  auto next = own.queue.pop([&own](const work_owner& owner) {
    const auto found = own.at_work.find(owner.workspace);
    return found == own.at_work.end() || found->second < own.most_for_workspace;
  });
  if (!next)
    return false;
  const auto workspace = next->first.workspace;
  --own.load->waiting;
  ++own.load->at_work;
  ++own.at_work[workspace];
  lock.unlock();
  if (&own == &large_)
    make_room();
  next->second();
  next.reset();
  lock.lock();
  --own.load->at_work;
  if (--own.at_work[workspace] == 0)
    own.at_work.erase(workspace);
  needs_tidying_ = true;
  return true;
}

void heavy_threads::wait_and_tidy(pool& own, std::unique_lock<std::mutex>& lock) {
  ++own.idle;
  if (needs_tidying_)
    own.has_work.wait_for(lock, between_tidyings);
  else
    own.has_work.wait(lock);
  --own.idle;
  const auto now = std::chrono::steady_clock::now();
  if (is_stopped_ || own.load->waiting > 0 || !needs_tidying_ ||
      now < last_tidied_ + between_tidyings)
    return;
  last_tidied_ = now;
  needs_tidying_ = false;
  lock.unlock();
  const bool has_more = node_->values().drop_unused();
  release_free_memory();
  lock.lock();
  needs_tidying_ |= has_more;
}

/// Work that is about to begin may take its whole budget, and overshoot it between two checks.
void heavy_threads::make_room() {
  const auto& shares = node_->memory();
  const auto is_tight = [&shares] {
    return resident_memory() + shares.large_work * 3 / 2 > shares.limit;
  };
  if (!is_tight())
    return;
  release_free_memory();
  if (is_tight()) {
    node_->values().clear();
    release_free_memory();
  }
}

} // namespace reeve
