#pragma once

#include "runtime/run/flow.hpp"

namespace reeve {

/// Begins an `each`, opens more of its items, or ends it.
void take(const active_step& step, const each_step& each);

/// Hands an item's result to its `each`, and removes the item's cursor.
void finish_item(run_state& run, cursor& item, std::optional<run_error> error);

} // namespace reeve
