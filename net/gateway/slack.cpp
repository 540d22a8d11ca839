#include "net/gateway/slack.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/events/slack_notifications.hpp"
#include "runtime/watcher/chat.hpp"

#include <fmt/core.h>

namespace reeve::api {
namespace {

using continuation = std::function<void(response)>;

/// The signature proves that Slack sent the request, so its user id can identify the member.
result<std::shared_ptr<const member_record>> member_in_slack(const workspace_view& workspace,
                                                             std::string_view user) {
  for (const auto& [number, one] : workspace.members) {
    if (user.empty() || one->slack_user_id != user)
      continue;
    if (one->role < member_role::member)
      return fault{fmt::format("This takes the role member, and {} is a viewer.", one->email)};
    return one;
  }
  return fault{fmt::format("No member of this workspace has the `slack_user_id` {}. An admin can "
                           "set it with `reeve member set`.",
                           shorten(user, 40))};
}

/// Slack sends an event again if it gets no response within three seconds.
idempotency_claim claim_for(workspace_id workspace, std::string_view purpose,
                            std::string_view event) {
  constexpr std::size_t kept_bytes = 20;
  return {sha256(fmt::format("slack {} {} {}", to_string(workspace), purpose, event))
              .substr(0, kept_bytes)};
}

void say(const api_call& call, say_in_slack said, message_envelope envelope) {
  const auto shard = shard_of(home_of(said.workspace));
  call.core().send(dispatcher_message{shard, std::move(said), std::move(envelope)});
}

void take_click(const api_call& call, const workspace_view& workspace, const std::string& connector,
                const json::value& payload, const continuation& then) {
  const auto* actions = member(payload, "actions");
  const auto* user = member(payload, "user");
  if (actions == nullptr || user == nullptr || !actions->is_array() || actions->get_array().empty())
    return then({});
  const auto button = text_member(actions->get_array().front(), "action_id");
  const auto id = parse_approval_id(text_member(actions->get_array().front(), "value"));
  if (!id || (button != approve_button && button != reject_button))
    return then({});
  const auto tell_outcome = [call, workspace = workspace.id, connector, payload,
                             then](const response& given) {
    if (is_server_error(given.code))
      return then(given);
    say(call, slack_feedback(workspace, connector, payload, given), {.reply = then});
  };
  const auto decider = member_in_slack(workspace, text_member(*user, "id"));
  if (!decider)
    return tell_outcome({response_code::forbidden, decider.error().message});
  call.core().send(run_message{
      id->run,
      decide_approval{.stamp = id->stamp, .approve = button == approve_button, .revision = 0},
      {.caller = *decider, .reply = tell_outcome}});
}

/// Slack escapes these three in every message.
std::string as_typed(std::string text) {
  for (const auto& [entity, character] :
       {std::pair<std::string_view, char>{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}})
    for (auto at = text.find(entity); at != std::string::npos; at = text.find(entity, at + 1))
      text.replace(at, entity.size(), 1, character);
  return text;
}

void take_mention(const api_call& call, const workspace_view& workspace,
                  const std::string& connector, const json::value& event,
                  const continuation& then) {
  const auto watchers = watchers_in_chat(call.rows(), workspace.id);
  const auto routed = route_chat(
      as_typed(shorten(text_member(event, "text"), limits::message_characters)), watchers);
  const auto sender = member_in_slack(workspace, text_member(event, "user"));
  // The mention is ignored if it may be meant for an automation that listens to the connector, or
  // if a reply would tell a stranger the watchers' names.
  if (!routed &&
      (watchers.empty() || !sender || !listeners_of(call.rows(), workspace.id, connector).empty()))
    return then({});
  const auto thread = text_member(event, "thread_ts");
  const chat_origin origin{connector, std::string{text_member(event, "channel")},
                           std::string{thread.empty() ? text_member(event, "ts") : thread}};
  const auto identity =
      fmt::format("{} {} {}", connector, origin.channel, text_member(event, "ts"));
  const auto decline = [call, workspace = workspace.id, origin, identity,
                        then](std::string_view why) {
    say(call, slack_reply(workspace, origin, why),
        {.claim = claim_for(workspace, "refusal", identity), .reply = then});
  };
  if (!routed || !sender)
    return decline(routed ? sender.error().message : routed.error().message);
  const auto unless_refused = [decline, then](const response& given) {
    if (given.refused() && !is_server_error(given.code))
      decline(given.body);
    else
      then(given);
  };
  call.core().send(
      watcher_message{routed->automation,
                      message_watcher{routed->text, origin},
                      {*sender, claim_for(workspace.id, "mention", identity), unless_refused}});
}

} // namespace

void take_from_slack(const api_call& call, const workspace_view& workspace,
                     const std::string& connector, const json::value& payload,
                     const continuation& then) {
  const auto* event = member(payload, "event");
  if (text_member(payload, "type") == "block_actions")
    take_click(call, workspace, connector, payload, then);
  // A bot's mention could be the echo of our own reply.
  else if (event != nullptr && text_member(*event, "type") == "app_mention" &&
           text_member(*event, "bot_id").empty())
    take_mention(call, workspace, connector, *event, then);
  else
    then({});
}

} // namespace reeve::api
