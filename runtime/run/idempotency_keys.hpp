#pragma once

#include "runtime/run/action.hpp"
#include "runtime/run/active_step.hpp"

namespace reeve {

/// Reeve's own key. It is unique to the step, item, round, tool call and page, and is the same on
/// every attempt and in a retried run. `digest_of_call` is asked only of an agent's call.
std::string idempotency_key(const active_step& step,
                            const std::function<std::string()>& digest_of_call);

/// Puts the step's `idempotency_key`, if it has one, in the request and in what is shown of it.
/// False if the step has failed.
[[nodiscard]] bool apply_own_key(const active_step& step, action& planned);

} // namespace reeve
