#pragma once

#include "runtime/run/run_scope.hpp"

/// How a run moves from step to step, and how it ends.
namespace reeve {

/// The step under a cursor. Finishing or failing it may remove the cursor, so that comes last.
struct active_step {
  active_step(run_state& owner, cursor& place);

  run_state& run;
  cursor& at;
  const step& spec;

  [[nodiscard]] const std::string& address() const { return at.step.address; }
  [[nodiscard]] step_record& record() const { return run.edit_step(address()); }
  [[nodiscard]] run_scope data() const { return {run, at.nest}; }
  [[nodiscard]] instant time() const { return run.now.now; }
  void note(std::string type, std::string details = {}) const;
};

/// Takes a run out of its queue, or fails it at once if it cannot work. `advance` does the rest.
void begin_run(run_state& run);

/// Takes the steps that are ready, up to a bound, and leaves the rest to the next decision.
void advance(run_state& run);

/// Acts on every wait, backoff and deadline that has passed.
void wake(run_state& run);

/// Cancels the run: at once, or when its calls have closed.
void stop_run(run_state& run, run_error why);
void end_run(run_state& run, run_status status, std::optional<run_error> error);

void finish_step(const active_step& step, const json::value& output);
/// `output` is JSON, or empty for a step that gives none.
void finish_step_with_text(const active_step& step, std::string output);
void skip_step(const active_step& step, std::string_view reason);
void step_failed(const active_step& step, error_cause cause, std::string message);
/// For an `each`, whose error is that of a step inside it.
void step_failed(const active_step& step, run_error error);

/// Fails the step if `rendered` is a fault.
template <class T>
bool succeeded(const active_step& step, const result<T>& rendered) {
  if (!rendered)
    step_failed(step, error_cause::step_error, rendered.error().message);
  return static_cast<bool>(rendered);
}

/// The message for an output past `limits::body_bytes`.
std::string output_too_large();

} // namespace reeve
