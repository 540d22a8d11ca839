#include "runtime/run/step_places.hpp"

#include "runtime/model/step_kind.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Looks into the steps of `list`, whose own addresses begin with `prefix`.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
step_place locate_within(run_state& run, std::span<const step> list, const std::string& prefix,
                         std::string_view id) {
  for (const auto& outer : list) {
    const auto* wanted =
        first_step_where({&outer, 1}, [id](const step& one) { return one.id == id; });
    if (wanted == &outer)
      return {wanted, prefix + outer.id};
    const auto nests = outer.kind->traits().nests;
    if (wanted == nullptr || nests == nesting::items)
      continue;
    const auto row = run.find_step(prefix + outer.id);
    if (!row || row->status == step_status::skipped ||
        (nests == nesting::rounds && row->rounds == 0))
      return {wanted, {}, row && row->withheld};
    const auto inside = nests == nesting::rounds
                            ? fmt::format("{}{}[{}].", prefix, outer.id, row->rounds - 1)
                            : fmt::format("{}{}.", prefix, outer.id);
    for (const auto& inner : outer.kind->lists())
      if (auto found = locate_within(run, inner.steps, inside, id); found.spec != nullptr)
        return found;
  }
  return {};
}

} // namespace

step_place locate_step(run_state& run, const std::vector<item_place>& nest, std::string_view id) {
  for (auto depth = nest.size() + 1; depth-- > 0;) {
    const auto& list = run.steps_within(nest, depth);
    if (const auto found = std::ranges::find(list, id, &step::id); found != list.end())
      return {&*found, run.address_within(nest, depth, id)};
  }
  for (auto depth = nest.size() + 1; depth-- > 0;)
    if (auto found = locate_within(run, run.steps_within(nest, depth),
                                   run.address_within(nest, depth, {}), id);
        found.spec != nullptr)
      return found;
  return {};
}

std::optional<std::size_t> depth_of_item(run_state& run, const std::vector<item_place>& nest) {
  for (auto depth = nest.size(); depth-- > 0;)
    if (run.outer_step(nest, depth).kind->traits().nests == nesting::items)
      return depth;
  return std::nullopt;
}

} // namespace reeve
