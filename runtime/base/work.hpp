#pragma once

#include "runtime/base/time.hpp"

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

/// Bounds the work and the memory of one decision or request. Code whose cost depends on users'
/// data reports that cost here, and any report may throw. On a thread without a `work_meter` the
/// reports do nothing.
///
/// A unit of work is roughly a nanosecond. It is counted, so that a step passes or fails its cap
/// alike on every machine. A far higher cap on processor time catches what the count underrates,
/// such as a pattern that defeats RE2's fast engine.
namespace reeve {

enum class work_tier : std::uint8_t {
  light,  ///< On an actor's thread: a few milliseconds, and no waiting.
  medium, ///< On a thread of low priority, which may wait for the store.
  large,  ///< The same with much memory, so only few at a time.
};

/// The work has to start over in a higher tier. Neither this nor `work_interrupted` is a
/// `std::exception`, so that no handler of failures takes it for one.
struct needs_tier {
  work_tier tier = work_tier::medium;
};

/// Nobody wants the result any more, or its time is up.
struct work_interrupted {};

/// The work needs more than any tier allows. The message names the limit.
class resource_limit : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// What a meter above the light tier asks of the thread that it runs on.
class work_observer {
public:
  virtual ~work_observer() = default;
  /// Bytes that the work has allocated, less those that it has freed.
  virtual std::int64_t memory_in_use() = 0;
  virtual duration elapsed() = 0;
  /// Of the thread, from any start.
  virtual duration processor_time() = 0;
  virtual bool is_abandoned() = 0;
};

/// Meters its thread for as long as it lives.
class work_meter {
public:
  /// For the light tier.
  work_meter();
  /// Past `memory` bytes, work in the medium tier moves up, and work in the large tier fails.
  work_meter(work_tier tier, std::size_t memory, work_observer& observer);
  ~work_meter();
  work_meter(const work_meter&) = delete;
  work_meter& operator=(const work_meter&) = delete;

  /// Null if the thread has none.
  static work_meter* current() { return current_; }

  void spend(std::uint64_t units) {
    spent_ += units;
    if (spent_ >= next_check_)
      check(0);
  }
  /// Throws if the work may not go on, or may not allocate that many more bytes.
  void check(std::size_t more_memory);
  void begin_step();
  void interrupt_after(duration span) { time_limit_ = span; }
  /// The observer counts these bytes, but no page of them is ever touched.
  void discount(std::int64_t bytes) { untouched_ += bytes; }

  [[nodiscard]] work_tier tier() const { return tier_; }
  [[nodiscard]] bool has_used_its_slice() const;
  [[nodiscard]] std::uint64_t spent_in_step() const { return spent_ - spent_before_step_; }

private:
  static constinit thread_local work_meter* current_;

  work_meter* outer_;
  work_tier tier_ = work_tier::light;
  std::size_t memory_ = 0;
  work_observer* observer_ = nullptr;
  std::uint64_t spent_ = 0;
  std::uint64_t spent_before_step_ = 0;
  duration step_began_{}; ///< In processor time.
  std::uint64_t next_check_ = 0;
  std::int64_t untouched_ = 0;
  duration time_limit_ = duration::max();
};

/// Call it before the work, where the cost is known.
inline void spend_work(std::uint64_t units) {
  if (auto* meter = work_meter::current())
    meter->spend(units);
}

/// Makes one pass over a long text, and reports its work as it goes. A check enters the kernel, and
/// some kernels let a waiting thread have the core only then, or at their next tick.
void work_in_pieces(std::string_view text, std::uint64_t units_for_byte, const auto& take) {
  constexpr std::size_t piece_bytes = std::size_t{128} * 1024;
  for (std::size_t done = 0; done < text.size(); done += piece_bytes) {
    const auto piece = text.substr(done, piece_bytes);
    spend_work(units_for_byte * piece.size());
    take(piece);
  }
}

/// Call it before allocating.
inline void expect_memory(std::size_t bytes) {
  constexpr std::size_t worth_a_check = std::size_t{64} * 1024;
  if (auto* meter = work_meter::current(); meter != nullptr && bytes >= worth_a_check)
    meter->check(bytes);
}

/// For work that waits for the disk or the network.
void leave_light_tier();

/// Each step has the cap on work to itself.
void begin_step_work();
std::uint64_t work_spent_in_step();
/// Whether a decision that can stop here should, so that others get the thread.
bool has_worked_enough();
/// Counts from the start of the work.
void interrupt_work_after(duration span);

/// Tells the meter of a buffer that is sized for the worst case, and stays mostly untouched.
class untouched_memory {
public:
  explicit untouched_memory(std::size_t bytes);
  ~untouched_memory();
  untouched_memory(const untouched_memory&) = delete;
  untouched_memory& operator=(const untouched_memory&) = delete;

private:
  std::int64_t bytes_;
};

} // namespace reeve
