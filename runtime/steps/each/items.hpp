#pragma once

#include "runtime/run/active_step.hpp"

/// An `each` keeps its items and their results in rows, so that the run's header stays small.
namespace reeve {

void store_items(const active_step& step, const guarded_value& items);

/// `address` is that of the `each`.
guarded_value load_stored_item(run_state& run, const std::string& address, std::uint32_t index);

void store_result(const active_step& step, std::uint32_t index, item_result result);

/// Finishes the step with the list of its items' outputs, once all `total` have ended.
void gather_results(const active_step& step, std::uint32_t total);

} // namespace reeve
