#pragma once

#include "runtime/automation/starting.hpp"

/// `concurrency`. Runs that share a key share a lane, and wait in it first in, first out.
namespace reeve {

/// A ticket with a number means that the run must wait to be admitted. One that `waits_alone` is
/// turned away while another such waits.
result<lane_ticket, turned_away> enter_lane(automation_turn& automation,
                                            const concurrency_rule& rule, std::string name,
                                            const run_id& run, bool waits_alone);
void leave_lane(automation_turn& automation, const lane_ticket& ticket, const run_id& run);

/// Admits as many waiting runs as today's limit allows.
void drain_lane(automation_turn& automation, const std::string& name);
/// For after an edit, which may have raised the limit.
void plan_draining(automation_turn& automation);

std::string lane_is_full(const concurrency_rule& rule);

} // namespace reeve
