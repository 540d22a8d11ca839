#pragma once

#include "runtime/automation/automation_turn.hpp"

namespace reeve {

/// Makes a new run, on today's version, that reuses what an ended one finished.
void retry(automation_turn& automation, const retry_run& command);

} // namespace reeve
