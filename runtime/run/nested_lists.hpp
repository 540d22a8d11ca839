#pragma once

#include "runtime/run/active_step.hpp"

/// What the steps with nested lists share. Such a step keeps its count in `step_progress::loop`.
namespace reeve {

/// Begins the count of `total` items, rounds or branches, and with it the step's `timeout`.
loop_progress& open_loop(const active_step& step, std::uint32_t total);
/// Opens a cursor for the item, round or branch of that index. The step waits until it has ended.
void open_list(const active_step& step, std::uint32_t index);
/// Whether the run's header, which holds every cursor, has room for one more of this step's.
bool has_room_for_list(const active_step& step);
/// Removes a cursor that has ended, and makes the step ready.
void close_list(const active_step& step, const cursor& inner);

/// What the last step of a list gave, or null.
stored_value last_output_of(run_state& run, const cursor& inner);
/// The transcript names the branch, and the steps that it has.
void note_branch(const active_step& step, std::string_view name,
                 const std::vector<reeve::step>& steps);

/// While an approver's changes are tried: checks the calls in the step's list of that index which
/// need nothing but what is known already.
void check_calls_in(const active_step& step, std::uint32_t index);
/// The same for a condition. None if that cannot be told yet.
std::optional<bool> holds_already(const std::optional<condition>& tested, const run_scope& data);

/// Visits the steps that a retry has taken over, and whose addresses begin so.
void for_each_carried_step(
    run_state& run, std::string_view prefix,
    const std::function<void(const std::string&, const step_record&)>& visit);

/// No further step begins in the step's lists, and those that only wait are cancelled.
void halt_lists(const active_step& step);
/// How a list ends once it has been halted.
run_error halted_error();
/// Whether the error ends every list around it, whatever their `on_error`.
constexpr bool ends_all_lists(error_cause cause) {
  return is_refusal(cause) || cause == error_cause::cancelled;
}

} // namespace reeve
