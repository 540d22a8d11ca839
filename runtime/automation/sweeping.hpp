#pragma once

#include "runtime/automation/automation_turn.hpp"

/// Erasing runs in the background, a bounded number in each decision. Each sweep is a timer row
/// that says where to go on, so a crash only delays it.
namespace reeve {

/// Makes sure that a sweep comes no later than the newest run can expire.
void plan_retention_sweep(automation_turn& automation, std::optional<duration> retention);
/// For after an edit, which may have shortened `retention`.
void replan_retention_sweep(automation_turn& automation, std::optional<duration> retention);
void sweep_expired_runs(automation_turn& automation, const notice& due);

/// Closes the calls of an automation that was just marked as deleted, and plans its sweep.
void begin_deletion(automation_turn& automation);
void sweep_deleted(automation_turn& automation, const notice& due);

/// Erases the runs' headers, timers and places in lists: all but their parts.
void unlist_runs(turn& now, const std::vector<run_record>& runs);

} // namespace reeve
