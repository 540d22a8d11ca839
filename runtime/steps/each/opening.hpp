#pragma once

#include "runtime/steps/each/each.hpp"
#include "runtime/steps/each/forecast.hpp"

namespace reeve {

/// Chooses the items, has them approved and paid for, and begins the loop's count. False if the
/// step has failed, or has to wait.
bool open_items(const active_step& step, const each_step& each);

/// What the approver of the `each` is shown.
json::object describe_items(const active_step& step, const each_step& each, json::value shown_items,
                            const item_forecast& item);

} // namespace reeve
