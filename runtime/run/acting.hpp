#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

/// Takes the step's action through the gate, and makes it if it passes. Every `http`, `action` and
/// `shell` step and every tool call of an agent comes here, before each of its calls.
void act(const active_step& step);

} // namespace reeve
