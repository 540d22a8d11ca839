#pragma once

#include "runtime/policy/gate.hpp"
#include "runtime/run/active_step.hpp"

/// What all calls share. The intent is committed before a call leaves, so that after a crash it is
/// known which calls may have happened.
namespace reeve {

/// The step's `timeout` or else `usual`, shortened to the time that the run has left.
duration timeout_for(const active_step& step, duration usual);

/// The call leaves once the decision is durable.
void launch(const active_step& step, permit allowed, ticket_ptr room, call_record what);

/// How often a call that is safe to repeat is tried, unless the step's `retry` says otherwise.
inline constexpr std::uint32_t usual_attempts = 3;
inline std::uint32_t attempts_of(const active_step& step, std::uint32_t usual = usual_attempts) {
  return step.spec.retry ? step.spec.retry->attempts : usual;
}

/// A try that did not give the step its result.
struct retryable_error {
  error_cause cause = error_cause::step_error;
  std::string message;
  std::uint32_t attempts_allowed = 1;
  std::optional<duration> retry_after;
  /// A rate limit that says how long to wait uses up no attempt, unless the step has a `retry`.
  bool is_rate_limit = false;
};

/// Plans another try, if one is allowed. One that a crash or a stop cut off is repeated at once,
/// and uses up no attempt.
[[nodiscard]] bool plan_retry(const active_step& step, const retryable_error& what);
/// False if the step has failed.
bool retry_or_fail(const active_step& step, retryable_error what);
/// The step goes on with another call, which is no further attempt.
void carry_on(const active_step& step);

/// Whether the cursor waits for a call whose outcome no node is going to bring.
bool awaits_lost_call(const run_state& run, const cursor& at);
/// These two are of the call that has just ended. The second counts a stop as well as a crash.
bool was_cut_off_by_crash(const active_step& step);
bool was_interrupted(const active_step& step);

} // namespace reeve
