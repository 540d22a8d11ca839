#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

void take(const active_step& step, const wait_step& wait);

/// The step's time has come, or has run out.
void end_wait(const active_step& step);

/// Gives an event to the first step that waits for it, or keeps it. Answers the request, too.
void receive_event(run_state& run, const feed_event& event);

} // namespace reeve
