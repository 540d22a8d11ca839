#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

void decide(turn& now, home_id home, const automation_command& command);

} // namespace reeve
