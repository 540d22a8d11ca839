#pragma once

#include "runtime/run/active_step.hpp"

/// A step's JavaScript. A decision never waits for it: the cursor does, and the step is taken again
/// once the results have come. Each function gives false if the step waits for them, or has failed.
namespace reeve {

/// Makes the results readable through `data`, for the rest of this decision.
[[nodiscard]] bool evaluate(const active_step& step, const script_group& group,
                            const run_scope& data);

/// Also stores them, unless the step will end in this decision, so that whatever renders them later
/// gets the same.
[[nodiscard]] bool evaluate_once(const active_step& step, const script_group& group);

/// Evaluates the group for each of `count` scopes, in one job.
[[nodiscard]] bool evaluate_for_each(const active_step& step, const script_group& group,
                                     std::size_t count,
                                     const std::function<run_scope(std::uint32_t)>& scope_of);

/// For the run's `output`, when its cursor has passed the last step.
result<bool, run_error> evaluate_output(run_state& run, cursor& top);

/// A script or a parser may make anything of a mask, so only what is true of `value` stays in
/// `masked`.
void keep_what_is_true(const json::value& value, json::value& masked);

/// For a job that is no JavaScript. `bytes` is the size of its inputs.
void send_planned_job(const active_step& step, script_job job, evaluation_plan plan,
                      std::size_t bytes);

void handle(run_state& run, const scripts_finished& finished);
/// Has the jobs of an earlier epoch made again.
void recover_evaluations(run_state& run);

} // namespace reeve
