#pragma once

#include "actors/scripts/script_limits.hpp"
#include "runtime/model/script_job.hpp"

#include <functional>

namespace reeve::scripts {

class interpreter;

/// What a job may use before its worker hands it back. The defaults let it run to its end.
struct turn_limits {
  duration task_time =
      duration::max(); ///< For one needed task, if that is less than its own limit.
  duration turn_time = duration::max(); ///< After this, no further needed task begins.
  duration ahead_time = duration::max();
  std::size_t result_bytes = limits::body_bytes; ///< For one result.
  std::size_t turn_bytes = SIZE_MAX;             ///< After this, no further needed task begins.
};

/// Why the evaluation of a job stopped. The last three are about the first task without a result.
enum class turn_ending : std::uint8_t { finished, used_up, needs_time, needs_memory, needs_room };

/// The bytes of a result's texts.
std::size_t bytes_of(const script_result& result);

/// Runs jobs in this process, unconfined. The server uses a `script_pool`, whose workers use this.
/// It is for one thread at a time, which needs 7 MB of stack. Making one takes some milliseconds.
class evaluator {
public:
  /// `tracks_writes` makes tasks cheaper, but takes over SIGSEGV: see `snapshot`.
  explicit evaluator(std::size_t memory = task_memory, bool tracks_writes = false);
  ~evaluator();

  /// The same job and seed give the same results, unless a task reaches its limit on CPU time.
  script_results evaluate(const script_job& job, std::string_view seed);

  /// Runs as much of the job as the limits allow, and passes each result to `give`.
  turn_ending take_turn(const script_job& job, std::string_view seed, const turn_limits& limits,
                        const std::function<void(const script_result&)>& give);

  /// When the running script's time ends, by `thread_cpu_time`. Safe in a signal handler.
  [[nodiscard]] duration deadline() const;
  /// About how much memory it holds between jobs.
  [[nodiscard]] std::size_t footprint() const;

private:
  std::size_t memory_;
  std::unique_ptr<interpreter> interpreter_;
};

} // namespace reeve::scripts
