#pragma once

#include "runtime/automation/starting.hpp"

/// The threads that go on for each `thread.key`, and for each visitor to a chat.
namespace reeve {

/// The name under which a visitor's thread and runs are found.
std::string thread_key_of_visitor(std::string_view visitor);

/// Gives the run the thread of its key, if it has a key, and writes nothing. Gives the fault in the
/// key, or nothing. `shown` is as for `group_of`.
std::string seat_by_key(automation_context& automation, run_record& header,
                        const run_request& shown, const prepared_payload* prepared);
/// Stores what `seat_by_key` chose, once it is certain that the run is made.
void keep_thread_key(automation_context& automation, const run_record& header);

/// For runs that retention erases.
void forget_thread_keys(automation_context& automation, const std::vector<run_record>& runs);

} // namespace reeve
