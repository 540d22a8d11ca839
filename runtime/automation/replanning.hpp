#pragma once

#include "runtime/automation/automation_turn.hpp"

namespace reeve {

/// After the clock was set far back: plans the next tick, sweep and bursts from what it shows now.
void plan_from_now(automation_turn& automation, const notice& due);

} // namespace reeve
