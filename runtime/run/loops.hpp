#pragma once

#include "runtime/run/active_step.hpp"

namespace reeve {

/// Begins an `each`, opens more of its items, or ends it.
void take(const active_step& step, const each_step& each);

/// Hands an item's result to its `each`, and removes the item's cursor.
void finish_item(run_state& run, cursor& item, std::optional<run_error> error);

/// The innermost item of `nest`.
guarded_value load_item(run_state& run, const std::vector<item_place>& nest);

/// The address of the `each` whose item is `nest[depth]`.
std::string loop_address(run_state& run, const std::vector<item_place>& nest, std::size_t depth);

/// Whether the approver of an `each` around the step was shown this `action::target`.
bool is_covered(const active_step& step, const json::object& target);

} // namespace reeve
