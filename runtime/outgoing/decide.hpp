#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

/// A shard's courier sends each dispatch at least once, and tries for a day.
void decide(turn& now, shard_id shard, const courier_command& command);

} // namespace reeve
