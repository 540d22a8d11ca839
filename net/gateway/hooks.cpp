#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/slack.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"

#include <algorithm>

namespace reeve::api {
namespace {

constexpr const char* accepted_body = R"({"accepted":true})";

struct delivery_endpoint {
  token_kind kind = token_kind::hook_token;
  int accepted_status = 0;

  /// The endpoint for bearer tokens responds alike to a good token and a bad one.
  [[nodiscard]] server_response unknown() const {
    return kind == token_kind::hook_token
               ? server_response{accepted_status, accepted_body}
               : problem(404, "There is no such webhook. Its URL may have been rotated.");
  }
};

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

/// Null if the automation takes no deliveries from `connector`, which is empty for a plain webhook.
std::shared_ptr<const webhook_stimulus> hook_of(const api_call& call,
                                                const std::optional<automation_record>& automation,
                                                std::string_view connector) {
  if (!automation)
    return nullptr;
  const auto version =
      call.core().node().definitions().get(call.rows(), automation->id, automation->version);
  const auto* hook = std::get_if<webhook_stimulus>(&version->definition.stimulus);
  // The invalid part may be its webhook, and a sender that gets 404 does not try again.
  if (hook == nullptr && connector.empty() && !version->fault.empty())
    refuse(503, "This automation no longer validates. Try again once it is mended.");
  if (hook == nullptr || hook->connector != connector)
    return nullptr;
  return {version, hook};
}

std::optional<std::string> secret_text(const workspace_view& workspace, const credential& field) {
  return field.given() ? workspace.resolve(field) : std::nullopt;
}

/// The refusal is permanent only for a chain of runs that is too long.
server_response refusal_of(const response& stored) {
  return problem(stored.code == response_code::conflict || stored.code == response_code::too_many
                     ? http_status(stored.code)
                     : 503,
                 stored.body);
}

void hand_over(const api_call& call, take_delivery delivery, std::function<void(response)> then) {
  const auto home = home_of(delivery.automation);
  call.core().send(automation_message{home, std::move(delivery), {.reply = std::move(then)}});
}

/// The response to the sender once the delivery is stored, whether or not it starts a run.
server_response reply_to(const inspected_delivery& inspected, const delivery_endpoint& used) {
  return std::visit(overloaded{[](const refused_delivery& refused) {
                                 return problem(http_status(refused.code), refused.reason);
                               },
                               [](const handshake& shake) {
                                 return server_response{.body = shake.body,
                                                        .headers = shake.headers};
                               },
                               [&](const accepted_delivery& /*accepted*/) {
                                 return server_response{used.accepted_status, accepted_body};
                               }},
                    inspected);
}

void deliver(const api_call& call, const delivery_endpoint& used, std::string_view token) {
  const auto automation = owner_of(call, used.kind, token);
  const auto hook = hook_of(call, automation, {});
  if (!hook)
    return call.exchange->reply(used.unknown());
  auto body = take_body(call);
  const auto secret =
      secret_text(call.core().node().workspaces()->at(automation->workspace), hook->signing_secret);
  auto inspected = inspect_delivery(*hook, secret, call.incoming().headers, body, call.core().now(),
                                    call.incoming().query);
  auto then = [exchange = call.exchange, used,
               reply = reply_to(inspected, used)](const response& stored) mutable {
    if (stored.refused())
      reply = stored.code == response_code::not_found ? used.unknown() : refusal_of(stored);
    exchange->reply(std::move(reply));
  };
  hand_over(call, {automation->id, std::move(inspected), std::move(body)}, std::move(then));
}

constexpr delivery_endpoint events_endpoint{token_kind::events_url, 200};

/// A connector's delivery on its way to each listener. They get it one after another, so that a
/// large body is decoded for only one at a time.
struct fan_out {
  std::string connector;
  std::string sender;
  std::optional<std::string> secret;
  raw_body body;
  instant received;
  std::vector<automation_id> left;
  server_response reply;

  [[nodiscard]] inspected_delivery inspect(const api_call& call, webhook_stimulus hook) const {
    hook.sender = sender;
    return inspect_delivery(hook, secret, call.incoming().headers, body, received,
                            call.incoming().query);
  }

  [[nodiscard]] take_delivery delivery_to(automation_id listener, const api_call& call,
                                          const webhook_stimulus& hook) const {
    return {listener, inspect(call, hook), body};
  }
};

void tell_next_listener(const api_call& call, const std::shared_ptr<fan_out>& event);

void go_on_after(const response& stored, const api_call& call,
                 const std::shared_ptr<fan_out>& event) {
  // The listeners that stored it will recognise the sender's retry as a duplicate.
  if (stored.refused() && stored.code != response_code::not_found)
    event->reply = refusal_of(stored);
  call.later([event](api_call& again) { tell_next_listener(again, event); },
             is_encoded(event->body) ? work_tier::large
                                     : call.api->tier_for(event->body.bytes.size()));
}

void tell_next_listener(const api_call& call, const std::shared_ptr<fan_out>& event) {
  while (!event->left.empty()) {
    const auto id = event->left.back();
    event->left.pop_back();
    if (const auto hook = hook_of(call, find_automation(call.rows(), id), event->connector))
      return hand_over(call, event->delivery_to(id, call, *hook),
                       [call, event](const response& stored) { go_on_after(stored, call, event); });
  }
  call.exchange->reply(std::move(event->reply));
}

void deliver_event(const api_call& call, workspace_id owner, std::string_view token) {
  const auto all = call.core().node().workspaces();
  const auto* workspace = all->find(owner);
  for (const auto* entry : workspace != nullptr ? workspace->all(resource_kind::connector)
                                                : std::vector<const resource*>{}) {
    const auto& connector = *entry->connector;
    if (!connector.signing_secret.given() ||
        !equals_in_constant_time(token, events_token(entry->record, call.core().node().sealer())))
      continue;
    const auto event = std::make_shared<fan_out>(fan_out{
        connector.name, connector.sender, secret_text(*workspace, connector.signing_secret),
        take_body(call), call.core().now(), listeners_of(call.rows(), owner, connector.name)});
    const auto inspected = event->inspect(call, {});
    event->reply = reply_to(inspected, events_endpoint);
    const auto* accepted = std::get_if<accepted_delivery>(&inspected);
    if (accepted == nullptr || !connector.capabilities.slack_app)
      return tell_next_listener(call, event);
    return take_from_slack(
        call, *workspace, connector.name, accepted->payload,
        [call, event](const response& stored) { go_on_after(stored, call, event); });
  }
  // The node's workspace cache may have gone stale while this request waited for a worker.
  require_current(call);
  call.exchange->reply(events_endpoint.unknown());
}

} // namespace

void deliver_with_token(api_call& call) {
  if (call.bearer().empty())
    refuse(401, "Send the webhook's token as `Authorization: Bearer TOKEN`, or post to its secret "
                "URL. A token in the URL is not taken.");
  deliver(call, {token_kind::hook_token, 202}, call.bearer());
}

void deliver_to_url(api_call& call) {
  const auto& token = call.names.front();
  if (const auto workspace = token_owner(token_kind::events_url, token))
    deliver_event(call, static_cast<workspace_id>(*workspace), token);
  else
    deliver(call, {token_kind::hook_url, 200}, token);
}

} // namespace reeve::api
