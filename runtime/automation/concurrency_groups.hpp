#pragma once

#include "runtime/automation/starting.hpp"

/// Implements `concurrency`. Runs that share a key form one concurrency group, and wait in it first
/// in, first out.
namespace reeve {

/// Adds a run to its group. A ticket with a number means that the run must wait to be admitted. A
/// run with `waits_alone` is turned away if another such run is already waiting, and one
/// that `is_awaited_there`, by a caller that holds a place in the group, if it would have to wait.
result<concurrency_ticket, turned_away> enter_group(automation_context& automation,
                                                    const concurrency_rule& rule, std::string name,
                                                    const run_id& run, bool waits_alone,
                                                    bool is_awaited_there);
void leave_group(automation_context& automation, const concurrency_ticket& ticket,
                 const run_id& run);

/// Admits as many waiting runs as today's limit allows.
void handle(automation_context& automation, const drain_group& timer);
/// Schedules the admission of waiting runs after an edit, which may have raised the limit.
void plan_draining(automation_context& automation);

std::string group_is_full(const concurrency_rule& rule);

} // namespace reeve
