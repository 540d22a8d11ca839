#pragma once

#include "runtime/run/active_step.hpp"

/// A call needs room on its node. Without any, its cursor waits before the intent is written: so no
/// attempt is counted, no timeout runs, no request is held in memory, and nothing can be in doubt.
namespace reeve {

/// Null if the step has to wait. It then begins again in its turn, and keeps the money that it has
/// reserved.
ticket_ptr claim_room(run_state& run, cursor& at, call_needs needs);
inline ticket_ptr claim_room(const active_step& step, call_needs needs) {
  return claim_room(step.run, step.at, std::move(needs));
}

/// Makes the step wait if an earlier item waits at the same step, which saves rendering a request
/// only to drop it.
bool waits_behind_earlier_item(const active_step& step);

/// Makes the first cursor that waits ready, unless the run is in line or is about to be: then it is
/// null, and the run is resumed in its turn.
cursor* wake_for_room(run_state& run);

} // namespace reeve
