#include "runtime/run/previews.hpp"

#include "runtime/base/headers.hpp"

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

json::object preview_with(const step& inner, const scope& data, const path_test& is_known) {
  json::object shown;
  const auto add = [&](std::string_view name, const auto& source) {
    if (auto value = source.preview(data, is_known); !value.is_null() && value != json::object{})
      shown[name] = std::move(value);
  };
  if (const auto* named = std::get_if<action_step>(&inner.kind)) {
    add("args", named->arguments);
    return shown;
  }
  const auto& http = std::get<http_step>(inner.kind);
  add("url", http.url);
  add("query", http.query);
  json::object headers;
  for (const auto& [name, value] : http.headers)
    headers[name] = looks_secret(name) ? "[redacted]" : value.preview(data, is_known);
  if (!headers.empty())
    shown["headers"] = std::move(headers);
  add("body", http.body);
  return shown;
}

} // namespace

json::object preview_action(const active_step& loop, const step& inner) {
  const auto data = loop.data().as(run_scope::view::masked);
  const auto is_known = [&loop](const path& wanted) {
    const auto root = wanted.name_at(0);
    return root != "item" && root != "index" && root != "secrets" &&
           (root != "steps" || !has_step(loop.spec, wanted.name_at(1)));
  };
  // The step itself tells of a value that it cannot have, if its `if` lets it get that far.
  const auto without_data = [&] {
    return preview_with(inner, data, [](const path&) { return false; });
  };
  try {
    return preview_with(inner, data, is_known);
  } catch (const withheld_output&) {
    return without_data();
  } catch (const unusable_value&) {
    return without_data();
  }
}

} // namespace reeve
