#pragma once

#include "runtime/run/active_step.hpp"

/// An `each` keeps its items and their results in rows, so that the run's header stays small.
namespace reeve {

/// Items are stored in small groups, so that reading one costs the same however many there are.
inline constexpr std::uint32_t items_per_row = 32;

/// Reads `count` things, from `first` on, out of such groups. `address` is that of the `each`.
template <class Thing>
std::vector<Thing> load_from_rows(run_state& run, keys::run_part part, const std::string& address,
                                  std::uint32_t first, std::uint32_t count) {
  std::vector<std::string> wanted;
  for (auto row = first / items_per_row; count > 0 && row * items_per_row < first + count; ++row)
    wanted.push_back(keys::part(run.record.id, part, address, row));
  std::vector<Thing> things;
  auto skipped = first % items_per_row;
  for (auto& group : load_all_existing<std::vector<Thing>>(run.ctx.rows, wanted))
    for (auto index = std::exchange(skipped, 0); index < group.size() && things.size() < count;
         ++index)
      things.push_back(std::move(group[index]));
  return things;
}

void store_items(const active_step& step, const guarded_value& items);

std::vector<guarded_value> load_stored_items(run_state& run, const std::string& address,
                                             std::uint32_t first, std::uint32_t count);

/// An item that is left out in its place gets a result without an output.
void store_result(const active_step& step, std::uint32_t index, item_result result);

/// Finishes the step with the list of its items' outputs, once all `total` have ended.
void gather_results(const active_step& step, std::uint32_t total);

} // namespace reeve
