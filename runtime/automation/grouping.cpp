#include "runtime/automation/grouping.hpp"

#include "runtime/automation/trigger_scope.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/run/run_state.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

bool is_blank(const json::value& value) {
  if (is_text(value))
    return trim(value.get_string()).empty();
  return value.is_null() || (value.is_array() && value.get_array().empty()) ||
         (value.is_object() && value.get_object().empty());
}

result<std::string> render_key(const text_template& key, const scope& data) {
  std::vector<std::string> parts;
  auto text = key.render_wrapped(
      data, [&parts](std::string_view part) { return parts.emplace_back(part); });
  if (!text)
    return text;
  const auto holes = key.holes();
  for (std::size_t index = 0; index < holes.size(); ++index) {
    const auto& source = holes[index].source;
    const auto value = look_up(source, data);
    const auto part = trim(parts.at(index));
    // A filter such as `default` may have put something in its place.
    const bool has_stand_in = holes[index].has_filters && !part.empty() && part != "null";
    if (has_stand_in || (value && !is_blank(value->get())))
      continue;
    const auto* lack = value && !value->get().is_null() ? "empty" : "null";
    return fault{fmt::format("`{}` is {}", source.to_string(), value ? lack : "missing")};
  }
  // Otherwise `web-app` and `main` would give the same key as `web` and `app-main`.
  if (parts.size() > 1)
    for (const auto& part : parts)
      *text += fmt::format("\n{}", part.size());
  return text;
}

/// A fault may quote a value, so any fault that this returns comes from the masked payload.
result<std::string> render_key(const text_template& key, const scope& shown, const scope* whole) {
  auto masked = render_key(key, shown);
  if (whole == nullptr)
    return masked;
  if (auto text = render_key(key, *whole))
    return text;
  return masked ? fault{"a hidden value in it is empty, or does not suit its filter"}
                : masked.error();
}

} // namespace

group_key group_of(std::string_view section, const std::optional<text_template>& key,
                   const scope& shown, const scope* whole) {
  const auto text = key ? render_key(*key, shown, whole) : std::string{};
  if (!text)
    return {.fault = fmt::format("`{}.key` cannot tell this run from others: {}; if such runs "
                                 "belong together, give the path a `default`",
                                 section, text.error().message)};
  return {sha256(*text).substr(0, group_name_bytes)};
}

group_key group_of(const automation_context& automation, std::string_view section,
                   const std::optional<text_template>& key, const run_request& request) {
  const trigger_scope shown{request.trigger, request.stored, *request.value};
  if (!key || request.stored.sealed.empty())
    return group_of(section, key, shown, nullptr);
  auto& ctx = automation.ctx;
  const auto came = open_payload(ctx.rows, request.stored, ctx.node.sealer()).record;
  const auto stimulus = parsed_body(ctx, request.stored.sealed, came.body);
  const trigger_scope whole{request.trigger, came, *stimulus};
  return group_of(section, key, shown, &whole);
}

} // namespace reeve
