#pragma once

#include "runtime/engine/turn.hpp"

namespace reeve {

/// The one way into the rules: decides what a message leads to, once for each idempotency key.
/// Throws `missing_rows` to ask for a slow read.
void decide(turn& now, const message& sent);

} // namespace reeve
