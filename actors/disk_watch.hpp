#pragma once

#include "runtime/kernel/disk_gauge.hpp"
#include "runtime/model/ids.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace reeve {

/// Keeps the gauge of the store's disk up to date, and wakes what waits for room. It looks at
/// intervals only while the disk is short or something waits. Safe on any thread.
class disk_watch {
public:
  using task = std::function<void()>;

  /// `later` runs a task after a pause of 250 ms, on a thread that may block.
  disk_watch(disk_gauge& gauge, std::function<void(task)> later)
      : gauge_(&gauge), later_(std::move(later)) {}

  /// Call it after each commit. It blocks.
  void measure();
  void after_next_look(task then);
  /// Runs `resume` once a step that stores that much may begin. It replaces the run's earlier one.
  void when_there_is_room(const run_id& run, std::uint64_t bytes, task resume);

private:
  struct put_off_run {
    std::uint64_t bytes = 0;
    task resume;
  };

  void look();
  // These three need the lock.
  void plan_look();
  void log_change();
  std::vector<task> take_due_tasks();

  disk_gauge* gauge_;
  std::function<void(task)> later_;
  std::mutex mutex_;
  bool is_look_planned_ = false;
  bool was_short_ = false;
  std::size_t looks_since_failed_write_ = 0;
  std::vector<task> after_look_;
  std::map<run_id, put_off_run> put_off_;
};

} // namespace reeve
