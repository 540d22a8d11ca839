#pragma once

#include "runtime/run/run_state.hpp"

/// How a run moves from step to step.
namespace reeve {

/// Takes the steps that are ready, up to a bound, and leaves the rest to the next decision.
void advance(run_state& run);

/// Acts on every wait, backoff and deadline that has passed.
void wake(run_state& run);

} // namespace reeve
