#pragma once

#include "runtime/model/automation.hpp"
#include "runtime/records/step.hpp"

#include <map>
#include <set>

/// A retry runs on today's version, which may differ from the one that finished its first steps.
namespace reeve {

/// A run's steps by their addresses, without its agents' tool calls.
using steps_by_address = std::map<std::string, step_record>;

/// The ids in an address, without the indexes of items: `loop` and `send` for `loop[2].send`.
std::vector<std::string> ids_in(std::string_view address);
/// The addresses of the steps around that one, outermost first.
std::vector<std::string> outer_addresses(std::string_view address);
/// Null if the definition has no step at that address.
const step* step_at(const automation_definition& definition, std::string_view address);

/// Whether the address is gone, or has passed to another step, as when steps are renumbered.
bool has_moved(std::string_view address, const automation_definition& earlier,
               const automation_definition& today);

/// Marks the finished steps that have been edited or removed since as `is_outdated`.
void mark_edited(steps_by_address& steps, const automation_definition& earlier,
                 const automation_definition& today);

/// The outdated steps that can be taken again, and those after them, which may have used their
/// outputs. A step before a write stays, so that the run remains true to what was written.
std::set<std::string> outdated_steps_to_redo(const steps_by_address& steps,
                                             const automation_definition& earlier,
                                             const automation_definition& today);

/// Whether the step is a wait that is over, and would be for the same thing whatever earlier steps
/// gave. Its time has passed, or its event has come, and will not again.
bool has_waited(const step& spec, const step_record& row);

} // namespace reeve
