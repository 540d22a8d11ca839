#pragma once

#include "runtime/connectors/tools.hpp"
#include "runtime/run/active_step.hpp"

/// A caller's side of a `call`. Like a call to a service, a child keeps its caller from ending.
namespace reeve {

/// Has the automation start a run with that input, or go on with the one that the step had in an
/// earlier try. The step ends with that run, or if it does not wait, once the run exists.
void call_automation(const active_step& step, std::string automation, const guarded_value& input,
                     bool waits);

/// The automation as an agent's tool. None if the step waits to be told what it takes.
std::optional<tool_facts> automation_as_tool(const active_step& step,
                                             const std::string& automation);

void handle(run_state& run, const child_reported& told);
/// For a report that no step waits for.
void stop_orphan(context& ctx, const child_reported& told);

/// Cancels the child that the cursor waits for. The cursor waits on until that has ended.
void stop_child_of(run_state& run, cursor& at, std::string_view reason);

/// For an unfinished run that is being erased: tells its caller and its children.
void tell_family_of_deletion(context& ctx, const run_record& run);

} // namespace reeve
