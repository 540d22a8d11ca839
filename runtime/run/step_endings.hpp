#pragma once

#include "runtime/run/active_step.hpp"

/// The ways in which a step can end, and what becomes of its output and its cursor.
namespace reeve {

/// Seals the step's output, so that later steps can read it while people and models see a mask.
void hide_output(context& ctx, step_record& record);

/// Stores the output of a step that is about to fail, and gives what may be shown of it.
json::value keep_output(const active_step& step, json::value output);
/// Undoes `keep_output`, for a step that will try again.
void drop_output(const active_step& step);

/// Finishes the step with what its call, or an event, gave.
void finish_step(const active_step& step, json::value output);
/// `output` has been guarded.
void finish_step_guarded(const active_step& step, const guarded_value& output);
/// `output` is empty for a step that gives none.
void finish_step_with_text(const active_step& step, stored_value output);
/// Finishes the step, and with it the run, which succeeds with this output, or with none. The step
/// does not count as passed, so a retry takes it again before it can reach any later one. The steps
/// around it end likewise, and no other cursor may be at work.
void finish_run(const active_step& step, const std::optional<guarded_value>& output);
void skip_step(const active_step& step, std::string reason);
/// Skips a step of a dry run, and with it every step that needs its output.
void withhold_step(const active_step& step, std::string reason);
void step_failed(const active_step& step, error_cause cause, std::string message);
/// For a step whose error is that of a nested step or a tool call.
void step_failed(const active_step& step, run_error error);

/// Fails the step if `rendered` is a fault.
template <class T>
bool succeeded(const active_step& step, const result<T>& rendered) {
  if (!rendered)
    step_failed(step, error_cause::step_error, rendered.error().message);
  return static_cast<bool>(rendered);
}

/// Lets a step that will not do all its items free what it holds for them.
void give_up_items(const active_step& step);
/// Records the end of a step, and does not move its cursor.
void close_step(run_state& run, const std::string& address, step_status status);
/// Warns of a failure that `on_error: continue` passes over.
void warn_of_passing(run_state& run, const run_error& error);
/// Moves the cursor past a step that has ended.
void move_past(cursor& at, const step_record& record);
/// The cursor has reached the end of its list, or failed on the way.
void finish_list(run_state& run, cursor& at, std::optional<run_error> error);

bool nests_within(const json::value& value, std::size_t depth);
/// The message for an output past `limits::body_bytes`.
std::string output_too_large();

} // namespace reeve
