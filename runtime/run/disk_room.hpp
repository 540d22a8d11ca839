#pragma once

#include "runtime/run/run_state.hpp"

/// How a run keeps within the disk: what it may store, and when it waits for room.
namespace reeve {

/// Adds what this decision stores for the run to its count. Call it after the run's parts are put.
void count_stored_bytes(run_state& run);

/// Fails the run if it has stored more than one run may.
void check_stored_bytes(run_state& run);

/// Returns true if the cursor must not move now. The run is then resumed once there is room.
bool puts_off_for_room(run_state& run, const cursor& at);

/// Whether nothing but the lack of room holds the run up.
bool only_waits_for_room(run_state& run);

/// Whether the result of a call has to be dropped, since it does not fit and its run is ending.
/// Throws `no_room` if the result has to wait.
bool must_drop_result(const run_state& run);

} // namespace reeve
