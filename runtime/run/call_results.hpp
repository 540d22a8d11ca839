#pragma once

#include "runtime/run/run_state.hpp"

/// Takes the result of a call to whatever made the call.
namespace reeve {

/// A result that no step waits for is late, and does nothing.
void receive_outcome(run_state& run, const call_finished& finished);

/// Deals with the calls that were in flight when an earlier owner of the shard crashed.
void recover_calls(run_state& run);

} // namespace reeve
