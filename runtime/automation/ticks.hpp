#pragma once

#include "runtime/automation/automation_context.hpp"

/// Schedules and intervals. The next slot is a timer row, replaced in the batch that fires it.
namespace reeve {

/// Drops the planned tick and, if the automation is active and `definition` is timed, plans the
/// first slot from now. For a poll, it plans whatever comes next.
void plan_ticks(automation_context& automation, const automation_definition& definition);

/// Fires the slots that are due, as `missed` says, and plans the next.
void fire_due_slots(automation_context& automation);

} // namespace reeve
