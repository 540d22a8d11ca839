#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

/// Tests an `if` or an `until` of the step. `label` names it in messages, as in "its `if`". None if
/// the step waits for a script, or has failed since the condition cannot be decided.
std::optional<bool> test_condition(const active_step& step, const condition& tested,
                                   const run_scope& data, std::string_view label);

/// Says why a condition that `test_condition` has just found false is so.
std::string explain_false(const condition& tested, const run_scope& data, std::string_view label);

} // namespace reeve
