#include "runtime/outgoing/announcing.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/outgoing/slack_notices.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/views/object_writer.hpp"

namespace reeve {
namespace {

void enqueue(turn& now, const keys::receiver& to, std::string_view type, const std::string& body) {
  auto key = to.prefix(now.held.shard, keys::family::dispatch);
  append_number(key, now.now.time_since_epoch().count());
  key += sha256(body).substr(0, keys::dispatch_id_bytes / 2);
  now.rows.put(key,
               dispatch_record{.type = std::string{type}, .body = body, .next_attempt = now.now});
  now.post(dispatch_timer(std::move(key), now.now));
}

} // namespace

notice dispatch_timer(std::string key, instant due) {
  const home_id in_shard{static_cast<shard_id>(key.front())};
  return {due, notice_kind::dispatch_due, {{}, nth_automation_at(in_shard, 0)}, std::move(key)};
}

void announce(turn& now, workspace_id workspace, std::string_view automation, event_type event,
              const std::function<std::string()>& data, std::uint32_t depth) {
  std::string body;
  for (const auto* entry : now.workspaces->at(workspace).subscriptions) {
    if (!entry->subscription->wants(event, automation))
      continue;
    if (body.empty())
      body = object_writer{}
                 .text("type", name_of(event))
                 .time("timestamp", now.now)
                 .number("depth", depth + 1)
                 .raw("data", data())
                 .finish();
    enqueue(now, {workspace, resource_kind::subscription, entry->record.name}, name_of(event),
            body);
  }
}

void call_slack(turn& now, const say_in_slack& said) {
  enqueue(now, {said.workspace, resource_kind::connector, said.connector}, said.method,
          to_json(said.arguments));
}

void reply_in_chat(turn& now, workspace_id workspace, const chat_origin& origin,
                   std::string_view text) {
  call_slack(now, slack_reply(workspace, origin, text));
}

} // namespace reeve
