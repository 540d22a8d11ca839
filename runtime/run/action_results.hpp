#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

/// Finishes, fails or repeats an action by what its call gave, or puts it in doubt.
void receive_result(const active_step& step, const call_outcome& outcome);

/// Notes that the step's call has done its work, which a retried run must know of a write.
void mark_as_made(const active_step& step);

} // namespace reeve
