#include "runtime/automation/delivery_texts.hpp"

#include "runtime/base/text.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/run/run_secrets.hpp"

#include <fmt/core.h>

namespace reeve {

trigger_type trigger_type_of(const webhook_stimulus& hook) {
  if (hook.page)
    return hook.page->is_chat ? trigger_type::chat : trigger_type::form;
  return hook.connector.empty() ? trigger_type::webhook : trigger_type::event;
}

trigger_facts trigger_of(const workspace_view& workspace, const webhook_stimulus& hook,
                         const accepted_delivery& accepted, instant now) {
  // Steps read these fields too, so only the workspace's long credentials are hidden, which cannot
  // appear in them by chance.
  const auto shown = [&workspace](std::string text) {
    workspace.secrets()->hide(text);
    return shorten(text, longest_logged_name);
  };
  return {.type = trigger_type_of(hook),
          .time = now,
          .event = shown(accepted.event),
          .sender_id = shown(accepted.id),
          .depth = accepted.depth,
          .visitor = accepted.submission ? accepted.submission->visitor : "",
          .member = accepted.submission ? accepted.submission->member : "",
          .method = accepted.method};
}

std::string masked_for_log(const workspace_view& workspace, const automation_version& version,
                           std::string_view text) {
  auto secrets = masker_for(workspace, version);
  std::vector<std::string> found;
  json::value quoted(to_valid_utf8(text));
  find_credentials(quoted, found);
  for (const auto& credential : found)
    secrets.add(credential);
  hide_credentials(quoted, secrets);
  return to_display(quoted);
}

std::string filter_reason_for_log(const workspace_view& workspace,
                                  const automation_version& version, std::string_view reason,
                                  const json::value& whole, const json::value* shown) {
  const auto& test = std::get<webhook_stimulus>(version.definition.stimulus).payload_filter;
  for (const auto& tested : shown != nullptr && test ? test->paths() : std::vector<path>{}) {
    const auto value = look_up(tested, value_scope{whole});
    const auto seen = look_up(tested, value_scope{*shown});
    if (value && (!seen || seen->get() != value->get()))
      return fmt::format("it was left out, and the `filter` tests the hidden value of `{}`",
                         tested.to_string());
  }
  return masked_for_log(workspace, version, reason);
}

} // namespace reeve
