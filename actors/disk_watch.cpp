#include "actors/disk_watch.hpp"

#include "runtime/base/limits.hpp"

#include <spdlog/spdlog.h>

#include <utility>

namespace reeve {
namespace {

/// Only another write can tell whether a disk that cannot be measured has room again.
constexpr std::size_t looks_after_failed_write = 20;
/// Runs come back in groups, so that they do not flood the mailboxes.
constexpr std::size_t most_resumed_at_a_look = 1000;

} // namespace

void disk_watch::measure() {
  gauge_->measure();
  if (gauge_->has_room_for(disk_use::new_work))
    return;
  const std::lock_guard lock{mutex_};
  plan_look();
}

void disk_watch::after_next_look(task then) {
  const std::lock_guard lock{mutex_};
  after_look_.push_back(std::move(then));
  plan_look();
}

void disk_watch::when_there_is_room(const run_id& run, std::uint64_t bytes, task resume) {
  const std::lock_guard lock{mutex_};
  put_off_[run] = {bytes, std::move(resume)};
  plan_look();
}

void disk_watch::plan_look() {
  if (!std::exchange(is_look_planned_, true))
    later_([this] { look(); });
}

void disk_watch::look() {
  gauge_->measure();
  std::unique_lock lock{mutex_};
  is_look_planned_ = false;
  if (gauge_->has_failed_write() && ++looks_since_failed_write_ > looks_after_failed_write) {
    looks_since_failed_write_ = 0;
    gauge_->forget_failed_write();
  }
  log_change();
  const auto due = take_due_tasks();
  if (was_short_ || !put_off_.empty())
    plan_look();
  lock.unlock();
  for (const auto& one : due)
    one();
}

void disk_watch::log_change() {
  const bool is_short = !gauge_->has_room_for(disk_use::new_work);
  if (std::exchange(was_short_, is_short) == is_short)
    return;
  if (!is_short)
    spdlog::info("new work is taken again");
  else if (gauge_->has_failed_write())
    spdlog::warn("the store's disk is full, so new work is refused");
  else
    spdlog::warn("the store's disk has only {} MB free, so new work is refused",
                 gauge_->last_measured().free / limits::megabyte);
}

std::vector<disk_watch::task> disk_watch::take_due_tasks() {
  auto due = std::exchange(after_look_, {});
  if (!gauge_->has_room_for(disk_use::next_step))
    return due;
  const auto most = due.size() + most_resumed_at_a_look;
  for (auto at = put_off_.begin(); at != put_off_.end() && due.size() < most;) {
    if (gauge_->has_room_for(disk_use::large_write, at->second.bytes)) {
      due.push_back(std::move(at->second.resume));
      at = put_off_.erase(at);
    } else {
      ++at;
    }
  }
  return due;
}

} // namespace reeve
