#include "runtime/steps/each/forecast.hpp"

#include "runtime/run/runnable_step.hpp"

namespace reeve {
namespace {

/// False if the step has failed, or waits for a connector's tools.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
bool add_steps(const active_step& loop, const std::vector<step>& steps, bool is_certain,
               item_forecast& into) {
  for (const auto& inner : steps) {
    for (const auto& list : inner.kind->lists())
      if (!add_steps(loop, list.steps, false, into))
        return false;
    auto known = runnable(inner).foresee(loop, inner);
    if (!known)
      return false;
    if (known->target.empty())
      continue;
    into.targets.emplace_back(&inner, std::move(known->target));
    into.classes.insert(known->classed_as);
    if (is_certain && !inner.condition &&
        (known->classed_as == action_class::read || !loop.run.record.dry_run))
      into.fixed_cost += known->cost;
  }
  return true;
}

bool has_step(const step& outer, std::string_view id) {
  return first_step_where({&outer, 1}, [id](const step& one) { return one.id == id; }) != nullptr;
}

json::object without_empty_parts(const json::value& parts) {
  json::object kept;
  for (const auto& part : parts.as_object())
    if (!part.value().is_null() && part.value() != json::object{})
      kept.insert(part);
  return kept;
}

json::object preview_action(const active_step& loop, const step& inner) {
  const auto data = loop.data().as(run_scope::view::masked);
  const auto is_known = [&loop](const path& wanted) {
    const auto root = wanted.name_at(0);
    return root != "item" && root != "index" && root != "secrets" && root != script_root &&
           (root != "steps" || !has_step(loop.spec, wanted.name_at(1)));
  };
  const auto with_data = [&]() -> result<json::value> {
    try {
      return runnable(inner).preview(loop.run.workspace, data, is_known);
    } catch (const withheld_output&) {
      return fault{};
    } catch (const unusable_value&) {
      return fault{};
    }
  };
  // If a value cannot be had, the templates are shown as written. The step reports the fault when
  // it runs.
  auto shown = with_data();
  if (!shown)
    shown = runnable(inner).preview(loop.run.workspace, data, [](const path&) { return false; });
  return shown ? without_empty_parts(*shown) : json::object{};
}

} // namespace

std::optional<item_forecast> forecast_item(const active_step& loop,
                                           const std::vector<step>& steps) {
  item_forecast item;
  return add_steps(loop, steps, true, item) ? std::optional{std::move(item)} : std::nullopt;
}

json::array preview_actions(const active_step& loop, const item_forecast& item) {
  json::array actions;
  for (auto [inner, shown] : item.targets) {
    for (auto& part : preview_action(loop, *inner))
      shown[part.key()] = std::move(part.value());
    actions.emplace_back(std::move(shown));
  }
  return actions;
}

} // namespace reeve
