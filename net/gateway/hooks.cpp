#include "net/gateway/delivering.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/hook_callers.hpp"
#include "net/gateway/served_tools.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/stored_text.hpp"

namespace reeve::api {
namespace {

std::optional<automation_record> owner_of(const api_call& call, token_kind kind,
                                          std::string_view token) {
  const auto id = token_owner(kind, token);
  auto found = id ? find_automation(call.rows(), static_cast<automation_id>(*id)) : std::nullopt;
  if (!found)
    return std::nullopt;
  const auto& sealed =
      kind == token_kind::hook_token ? found->sealed_token : found->sealed_url_secret;
  return equals_in_constant_time(token, open_sealed(sealed, call.core().node().sealer()))
             ? std::move(found)
             : std::nullopt;
}

void reply_unknown(const api_call& call, const delivery_endpoint& used) {
  call.exchange->reply(call.incoming().method == "POST" ? used.unknown()
                                                        : unwanted_method(call.incoming()));
}

void deliver(api_call& call, const delivery_endpoint& used, std::string_view token) {
  if (const auto automation = owner_of(call, used.kind, token))
    deliver_to_webhook(call, used, *automation);
  else
    reply_unknown(call, used);
}

void deliver_event(api_call& call, workspace_id owner, std::string_view token) {
  constexpr delivery_endpoint used{token_kind::events_url, 200};
  const auto all = call.core().node().workspaces();
  const auto* workspace = all->find(owner);
  if (const auto* entry =
          workspace != nullptr ? workspace->connectors().with_events_token(token) : nullptr)
    return deliver_to_listeners(call, used, owner, {all, &entry->connector.value()});
  // The node's workspace cache may have gone stale while this request waited for a worker.
  require_current(call);
  reply_unknown(call, used);
}

} // namespace

void deliver_with_token(api_call& call) {
  if (call.bearer().empty())
    refuse(401, "Send the webhook's token as `Authorization: Bearer TOKEN`, or post to its secret "
                "URL. A token in the URL is not taken.");
  deliver(call, {token_kind::hook_token, 202}, call.bearer());
}

void post_served_mcp(api_call& call) {
  const auto automation = owner_of(call, token_kind::hook_token, call.bearer());
  if (!automation || automation->name != call.names.front())
    refuse(401, "Send this automation's own token as `Authorization: Bearer TOKEN`. `reeve webhook "
                "NAME` shows it; an API key does not work here.");
  serve_tools_of(call, *automation);
}

void deliver_to_url(api_call& call) {
  const auto& token = call.names.front();
  if (const auto workspace = token_owner(token_kind::events_url, token))
    deliver_event(call, static_cast<workspace_id>(*workspace), token);
  else
    deliver(call, {token_kind::hook_url, 200}, token);
}

} // namespace reeve::api
