#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

void decide(turn& now, const run_id& id, const run_command& command);

} // namespace reeve
