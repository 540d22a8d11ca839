#pragma once

#include "runtime/automation/automation_context.hpp"

/// `type: poll`. A run in a series of its own makes the read and stores the new items. The
/// automation then starts their runs, a few in each decision, and erases the poll's. Its `tick`
/// stands for whatever is to be done next.
namespace reeve {

/// `never` while a poll is reading, or the automation is paused.
instant next_polling_tick(automation_context& automation, const poll_stimulus& poll);
/// Starts the runs of the next items that wait, or else the poll that is due.
void go_on_polling(automation_context& automation);

/// For an edit, before the ticks are planned again.
void update_polling(automation_context& automation, const automation_definition& definition,
                    bool had_poll);
void take_poll_report(automation_context& automation, const run_id& run, const run_report& report);
/// The response names the poll as its `run`. That begins after the request.
void poll_by_hand(automation_context& automation);

/// For a run by hand that is given no item. A dry run gets the newest that a poll has listed.
void start_without_item(automation_context& automation, bool dry_run);

} // namespace reeve
