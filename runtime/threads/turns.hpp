#pragma once

#include "runtime/automation/automation_turn.hpp"

/// A thread lets in one run at a time, first come first served. Runs may be in any shard, so they
/// ask by letter.
namespace reeve {

void receive_for_thread(turn& now, const letter& sent);

/// For runs that retention erases. A thread goes with its last run.
void forget_in_threads(automation_turn& host, const std::vector<run_record>& runs);

/// For a deleted automation. True once none is left.
bool erase_some_threads(automation_turn& host);

} // namespace reeve
