#pragma once

#include "runtime/automation/starting.hpp"

/// The `key` of `concurrency`, of `debounce` and of `thread`.
namespace reeve {

/// Gives a fixed-size name for the rendered key of that `section`. A key with a part that is
/// missing, null or empty is a fault, since it would put unrelated events in one group. `whole` has
/// the true values, and is null if `shown` hides none.
group_key group_of(std::string_view section, const std::optional<text_template>& key,
                   const scope& shown, const scope* whole);

/// The same for a request, in which any secrets must already be masked and sealed.
group_key group_of(const automation_context& automation, std::string_view section,
                   const std::optional<text_template>& key, const run_request& request);

} // namespace reeve
