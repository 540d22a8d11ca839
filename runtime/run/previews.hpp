#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

/// What the `http` or `action` step `inner` will send, for whoever approves the `each` around it.
/// A template that depends on the item stays as it was written.
json::object preview_action(const active_step& loop, const step& inner);

} // namespace reeve
