#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

/// The watcher of that automation.
void decide(turn& now, automation_id automation, const watcher_command& command);

} // namespace reeve
