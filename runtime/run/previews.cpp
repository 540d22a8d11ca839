#include "runtime/run/previews.hpp"

#include "runtime/calls/http_call.hpp"
#include "runtime/connectors/requests.hpp"

#include <algorithm>

namespace reeve {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
bool has_step(const step& outer, std::string_view id) {
  const auto* each = std::get_if<each_step>(&outer.kind);
  return outer.id == id ||
         (each != nullptr &&
          std::ranges::any_of(each->steps, [id](const step& one) { return has_step(one, id); }));
}

result<json::value> preview_with(const workspace_view& workspace, const step& inner,
                                 const scope& data, const path_test& is_known) {
  if (const auto* http = std::get_if<http_step>(&inner.kind))
    return preview_request(*http, data, is_known);
  auto named = std::get<action_step>(inner.kind);
  named.arguments = named.arguments.with_known_holes(data, is_known);
  const auto* entry = workspace.find(resource_kind::connector, named.connector);
  auto arguments = render_arguments(
      named, entry != nullptr && entry->connector ? &*entry->connector : nullptr, data);
  return arguments ? json::value(json::object{{"args", *std::move(arguments)}}) : arguments;
}

json::object without_empty_parts(const json::value& parts) {
  json::object kept;
  for (const auto& part : parts.as_object())
    if (!part.value().is_null() && part.value() != json::object{})
      kept.insert(part);
  return kept;
}

} // namespace

json::object preview_action(const active_step& loop, const step& inner) {
  const auto data = loop.data().as(run_scope::view::masked);
  const auto is_known = [&loop](const path& wanted) {
    const auto root = wanted.name_at(0);
    return root != "item" && root != "index" && root != "secrets" &&
           (root != "steps" || !has_step(loop.spec, wanted.name_at(1)));
  };
  const auto with_data = [&]() -> result<json::value> {
    try {
      return preview_with(loop.run.workspace, inner, data, is_known);
    } catch (const withheld_output&) {
      return fault{};
    } catch (const unusable_value&) {
      return fault{};
    }
  };
  // The step itself tells of a value that it cannot have, if its `if` lets it get that far.
  auto shown = with_data();
  if (!shown)
    shown = preview_with(loop.run.workspace, inner, data, [](const path&) { return false; });
  return shown ? without_empty_parts(*shown) : json::object{};
}

} // namespace reeve
