#pragma once

#include "runtime/kernel/context.hpp"

namespace reeve {

/// Starts, retries or describes what another run has called. If no run will report, this answers.
void handle(context& ctx, const start_child& sent);

} // namespace reeve
