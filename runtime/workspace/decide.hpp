#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

void decide(turn& now, workspace_id workspace, const workspace_command& command);

} // namespace reeve
