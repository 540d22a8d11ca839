#pragma once

#include "runtime/policy/gate.hpp"
#include "runtime/run/active_step.hpp"

/// Which rules bind a run: those of the version that it began with, and today's as well.
namespace reeve {

std::vector<owned_rule> guardrails_of(run_state& run);
controls controls_for(const active_step& step, action_class harm);

} // namespace reeve
