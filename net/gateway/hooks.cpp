#include "net/gateway/arguments.hpp"
#include "net/gateway/handlers.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/stored_text.hpp"

namespace reeve::api {
namespace {

constexpr const char* accepted_body = R"({"accepted":true})";

struct door {
  token_kind kind = token_kind::hook_token;
  int accepted_status = 0;

  /// The bearer door does not let a caller tell a good token from a bad one.
  [[nodiscard]] response unknown() const {
    return kind == token_kind::hook_token
               ? response{accepted_status, accepted_body}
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

std::optional<std::string> signing_secret_of(node_context& node, workspace_id workspace,
                                             const automation_version& version,
                                             const webhook_stimulus& hook) {
  if (!hook.signing_secret.given())
    return std::nullopt;
  const auto& sealed = version.sealed_credential;
  return node.workspaces()->resolve(workspace, hook.signing_secret,
                                    sealed.empty() ? "" : open_sealed(sealed, node.sealer()));
}

/// What the sender hears once the delivery is stored, whatever else comes of it.
response reply_to(const inspected_delivery& inspected, const door& used) {
  return std::visit(overloaded{[](const refused_delivery& refused) {
                                 return problem(refused.status, refused.reason);
                               },
                               [](const handshake& shake) {
                                 return response{.body = shake.body, .headers = shake.headers};
                               },
                               [&](const accepted_delivery& /*accepted*/) {
                                 return response{used.accepted_status, accepted_body};
                               }},
                    inspected);
}

void deliver(const api_call& call, const door& used, std::string_view token) {
  auto& node = call.core().node();
  const auto automation = owner_of(call, used.kind, token);
  const auto version =
      automation ? node.definitions().get(call.rows(), automation->id, automation->version)
                 : nullptr;
  const auto* hook =
      version ? std::get_if<webhook_stimulus>(&version->definition.stimulus) : nullptr;
  if (hook == nullptr)
    return call.line->reply(used.unknown());
  auto body = take_body(call);
  auto inspected =
      inspect_delivery(*hook, signing_secret_of(node, automation->workspace, *version, *hook),
                       call.incoming().headers, body, call.core().now());
  auto then = [line = call.line, used,
               reply = reply_to(inspected, used)](const answer& stored) mutable {
    if (stored.refused())
      reply = stored.status == 404 ? used.unknown()
                                   : problem(stored.status == 429 ? 429 : 503, stored.body);
    line->reply(std::move(reply));
  };
  call.core().send(
      automation_message{home_of(automation->id),
                         take_delivery{automation->id, std::move(inspected), std::move(body)},
                         {.reply = std::move(then)}});
}

} // namespace

void deliver_with_token(api_call& call) {
  if (call.bearer().empty())
    refuse(401, "Send the webhook's token as `Authorization: Bearer TOKEN`, or post to its secret "
                "URL. A token in the URL is not taken.");
  deliver(call, {token_kind::hook_token, 202}, call.bearer());
}

void deliver_to_url(api_call& call) {
  deliver(call, {token_kind::hook_url, 200}, call.names.front());
}

} // namespace reeve::api
