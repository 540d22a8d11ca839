#pragma once

#include "runtime/automation/automation_context.hpp"

/// Erasing runs in the background, a bounded number in each decision. Each sweep is a timer row
/// that says where to go on, so a crash only delays it.
namespace reeve {

/// Makes sure that a sweep comes no later than the newest run can expire.
void plan_retention_sweep(automation_context& automation, std::optional<duration> retention);
/// Plans the sweep again after an edit, which may have shortened `retention`.
void replan_retention_sweep(automation_context& automation, std::optional<duration> retention);
void handle(automation_context& automation, const sweep_expired_runs& timer);

/// Closes the calls of an automation that was just marked as deleted, and plans its sweep.
void begin_deletion(automation_context& automation);
void handle(automation_context& automation, const sweep_deleted& timer);

/// Erases the runs' headers, timers and index entries. It leaves the rows of their parts.
void unlist_runs(context& ctx, const std::vector<run_record>& runs);
/// Erases all of a check's or a poll's run.
void erase_side_run(context& ctx, const run_id& id);

} // namespace reeve
