#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

namespace reeve {

/// Tells how long work has waited while none has finished. It has no thread and no timer, so it
/// costs an idle server nothing. Safe on any thread.
class progress_watch {
public:
  using clock = std::chrono::steady_clock;

  void begin_work() {
    // The time is set first, so that new work is never seen together with the time of old work.
    if (waiting_ == 0)
      note_progress();
    ++waiting_;
  }
  void end_work() {
    note_progress();
    --waiting_;
  }

  [[nodiscard]] clock::duration stalled_for() const {
    return waiting_ == 0 ? clock::duration{} : clock::now() - last_progress_.load();
  }

private:
  void note_progress() { last_progress_.store(clock::now(), std::memory_order_relaxed); }

  std::atomic<std::size_t> waiting_{0};
  std::atomic<clock::time_point> last_progress_{};
};

} // namespace reeve
