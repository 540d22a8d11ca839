#include "runtime/automation/grouping.hpp"

#include "runtime/automation/trigger_scope.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/sealed_payload.hpp"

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
  auto text = key.render_text(data);
  if (!text)
    return text;
  for (const auto& hole : key.holes()) {
    const auto value = look_up(hole.source, data);
    const bool is_lacking = !value || is_blank(value->get());
    // A filter such as `default` may have put something in its place.
    const bool has_stand_in =
        hole.has_filters && !trim(*text).empty() && !equals_ignoring_case(*text, "null");
    if (is_lacking && !has_stand_in)
      return fault{fmt::format("`{}` is {}", hole.source.to_string(),
                               !value                   ? "missing"
                               : value->get().is_null() ? "null"
                                                        : "empty")};
  }
  return text;
}

/// A fault may quote a value, so it is that of the masked payload.
result<std::string> render_key(const text_template& key, const run_request& request,
                               const vault& sealer) {
  auto shown = render_key(key, trigger_scope{request.trigger, request.stored, *request.value});
  if (request.stored.sealed.empty())
    return shown;
  const auto whole = open_payload(request.stored, sealer).record;
  const auto stimulus = decode_stored(whole.body);
  if (auto text = render_key(key, trigger_scope{request.trigger, whole, *stimulus}))
    return text;
  return shown ? fault{"a hidden value in it is empty, or does not suit its filter"}
               : shown.error();
}

} // namespace

result<std::string> group_of(const automation_turn& automation, std::string_view section,
                             const std::optional<text_template>& key, const run_request& request) {
  const auto text = key ? render_key(*key, request, automation.now.node.sealer()) : std::string{};
  if (!text)
    return fault{fmt::format("`{}.key` cannot tell this run from others: {}; if such runs belong "
                             "together, give the path a `default`",
                             section, text.error().message)};
  return sha256(*text).substr(0, group_name_bytes);
}

} // namespace reeve
