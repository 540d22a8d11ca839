#pragma once

#include "actors/memory.hpp"
#include "runtime/base/work.hpp"

#include <atomic>
#include <ctime>
#include <functional>

namespace reeve {

/// Tells a meter what the calling thread has used since this was made.
class thread_observer final : public work_observer {
public:
  /// `abandoned` may be null.
  thread_observer(std::function<instant()> clock, const std::atomic<bool>* abandoned)
      : clock_(std::move(clock)), abandoned_(abandoned) {}

  std::int64_t memory_in_use() override { return memory_taken_by_thread() - taken_before_; }
  duration elapsed() override { return clock_() - began_; }
  duration processor_time() override {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::duration_cast<duration>(std::chrono::seconds{used.tv_sec} +
                                                std::chrono::nanoseconds{used.tv_nsec});
  }
  bool is_abandoned() override { return abandoned_ != nullptr && *abandoned_; }

private:
  std::function<instant()> clock_;
  const std::atomic<bool>* abandoned_;
  instant began_ = clock_();
  std::int64_t taken_before_ = memory_taken_by_thread();
};

} // namespace reeve
