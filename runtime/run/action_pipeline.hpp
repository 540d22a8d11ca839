#pragma once

#include "runtime/run/action.hpp"
#include "runtime/run/active_step.hpp"

namespace reeve {

enum class repetition : std::uint8_t {
  none,
  dealt_with,  ///< The call has been skipped, or waits to see how an equal one ends.
  insisted_on, ///< A person must approve it.
};

/// Tells whether an action repeats one that the step has already made.
using repetition_test = repetition (*)(const active_step& step, const action& planned);

/// Takes the action through guardrails, approvals, doubts and the budget, and makes it if it
/// passes. Every action comes here before each of its calls, so no kind of step can skip the gate.
/// The step may also fail, or come to wait, in which case it plans the action again afterwards.
void act(const active_step& step, action planned, repetition_test is_repetition = nullptr);

/// While an approver's changes are tried: fails the step if a guardrail would block the action, and
/// gives that as they will see it. `is_own` is false for the action of an item that has not begun.
std::string check_revised(const active_step& step, action planned, bool is_own);

} // namespace reeve
