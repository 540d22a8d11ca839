#include "runtime/automation/editing.hpp"

#include "runtime/automation/lanes.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/ticks.hpp"
#include "runtime/automation/trust.hpp"
#include "runtime/automation/watching.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/views/definitions.hpp"
#include "runtime/views/object_writer.hpp"
#include "runtime/workspace/saving.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

void replace_tokens(automation_record& record, std::string_view entropy, const vault& sealer) {
  const auto owner = static_cast<std::uint64_t>(record.id);
  record.sealed_token = sealer.seal(make_token(token_kind::hook_token, owner, entropy));
  record.sealed_url_secret =
      sealer.seal(make_token(token_kind::hook_url, owner, entropy.substr(token_entropy_bytes)));
}

automation_record create(turn& now, home_id home, const save_automation& command) {
  auto record = new_automation(now, home);
  record.name = command.save.name;
  replace_tokens(record, command.entropy, now.node.sealer());
  now.rows.put(keys::automation_name(record.workspace, record.name), record.id);
  return record;
}

/// Whether two resolved definitions have the same slots, so that an edit need not move the next.
bool same_timing(const json::value& before, const json::value& after) {
  const auto setting = [](const json::value& definition, std::string_view key) {
    const auto* stimulus = member(definition, "stimulus");
    return stimulus == nullptr ? std::string_view{} : text_member(*stimulus, key);
  };
  const std::array<std::string_view, 5> settings{"type", "cron", "timezone", "every", "interval"};
  return std::all_of(settings.begin(), settings.end(), [&](std::string_view key) {
    return setting(before, key) == setting(after, key);
  });
}

bool same_work(const json::value& before, const json::value& after) {
  const std::array<std::string_view, 5> parts{"steps", "prompt", "model", "tools", "sandbox"};
  return std::all_of(parts.begin(), parts.end(), [&](std::string_view key) {
    const auto *old_part = member(before, key), *new_part = member(after, key);
    return old_part != nullptr && new_part != nullptr ? same_json(*old_part, *new_part)
                                                      : old_part == new_part;
  });
}

std::string_view listened_connector(const automation_definition& definition) {
  const auto* hook = std::get_if<webhook_stimulus>(&definition.stimulus);
  return hook == nullptr ? std::string_view{} : hook->connector;
}

/// Refuses the request unless the workspace may have one more enabled automation.
bool may_enable(turn& now, bool has_seat) {
  const auto limit = now.workspaces->at(now.caller->workspace).settings.max_enabled_automations;
  if (limit && !has_seat)
    now.refuse(409,
               fmt::format("This workspace's `max_enabled_automations` is {}, and that many are "
                           "enabled. Pause one, save this one with `enabled: false`, or ask the "
                           "operator to raise the limit.",
                           *limit));
  return !now.reply.refused();
}

void audit(automation_turn& automation, const char* action) {
  const auto& record = automation.record;
  automation.now.audit(record.workspace, action, record.name,
                       object_writer{}.number("version", record.version).finish());
}

void adopt(automation_turn& automation, const save_automation& command,
           const std::optional<saved_definition>& before, const saved_definition& next) {
  auto& rows = automation.now.rows;
  auto& record = automation.record;
  const auto& definition = *command.definition;
  const bool was_active = before && record.state == automation_state::active;
  if (!before || automation.definition().enabled != definition.enabled)
    record.state = definition.enabled ? automation_state::active : automation_state::paused;
  const bool is_active = record.state == automation_state::active;
  if (is_active && !was_active && !may_enable(automation.now, command.has_seat))
    return;
  relist_automation(rows, record);
  relist_listener(rows, record, before ? listened_connector(automation.definition()) : "",
                  listened_connector(definition));
  update_watcher(automation, definition, before && automation.definition().autopilot() != nullptr);
  record.version = next.version;
  rows.put(keys::version(record.id, next.version), next);
  rows.put(keys::automation(record.id), record);
  const auto earlier = before ? stored_json(before->resolved) : json::value{};
  if (is_active != was_active || !same_timing(earlier, command.save.resolved))
    plan_ticks(automation, definition);
  if (before && !same_work(earlier, command.save.resolved))
    restart_trust(automation);
  plan_draining(automation);
  replan_retention_sweep(automation, definition.retention);
  audit(automation, before ? "automation.changed" : "automation.created");
  automation.save();
}

} // namespace

automation_record new_automation(turn& now, home_id home) {
  const auto count = load<std::uint32_t>(now.rows, keys::home(home)).value_or(0) + 1;
  now.rows.put(keys::home(home), count);
  return {.id = nth_automation_at(home, count),
          .workspace = now.caller->workspace,
          .created_at = now.now,
          .creator = now.caller->number,
          .creator_email = now.caller->email};
}

void save(turn& now, home_id home, const save_automation& command) {
  const auto existing = find_automation(now.rows, now.caller->workspace, command.save.name);
  const auto before =
      existing ? load<saved_definition>(now.rows, keys::version(existing->id, existing->version))
               : std::nullopt;
  const auto next = next_version(now, command.save, before ? &*before : nullptr);
  if (!next)
    return;
  automation_turn automation{now, existing ? *existing : create(now, home, command)};
  if (next->version != automation.record.version)
    adopt(automation, command, before, *next);
  if (!now.reply.refused())
    show(automation, existing ? 200 : 201, &command.save.warnings);
  if (command.save.dry_run || now.reply.refused()) {
    now.rows.batch() = {};
    now.effects.clear();
  }
}

void remove(automation_turn& automation, const delete_automation& command) {
  auto& now = automation.now;
  auto& record = automation.record;
  if (!check_if_match(now, command.if_match, record.version))
    return;
  record.state = automation_state::deleted;
  now.rows.put(keys::automation(record.id), record);
  now.rows.erase(keys::automation_name(record.workspace, record.name));
  relist_automation(now.rows, record);
  relist_listener(now.rows, record, listened_connector(automation.definition()), {});
  audit(automation, "automation.deleted");
  plan_ticks(automation, {});
  update_watcher(automation, automation.definition(), false);
  begin_deletion(automation);
  now.respond(204, {});
}

void pause_or_resume(automation_turn& automation, const set_paused& command) {
  const auto state = command.paused ? automation_state::paused : automation_state::active;
  if (automation.record.state != state) {
    if (!command.paused && !may_enable(automation.now, command.has_seat))
      return;
    automation.record.state = state;
    relist_automation(automation.now.rows, automation.record);
    audit(automation, command.paused ? "automation.paused" : "automation.resumed");
    automation.now.rows.put(keys::automation(automation.id()), automation.record);
    plan_ticks(automation, automation.definition());
    update_watcher(automation, automation.definition(), false);
    automation.save();
  }
  show(automation, 200);
}

void show(automation_turn& automation, int status, const findings* warnings) {
  auto& now = automation.now;
  now.respond(status,
              with_warnings(view_automation(now.rows, automation.record, now.now, detail::whole),
                            warnings));
  now.reply.version = automation.record.version;
}

void show(automation_turn& automation, const show_webhook& command) {
  auto& now = automation.now;
  const auto* hook = std::get_if<webhook_stimulus>(&automation.definition().stimulus);
  if (hook == nullptr || !hook->connector.empty())
    return now.refuse(409, "This automation has no webhook. Give it `stimulus: {type: webhook}`.");
  if (!command.entropy.empty()) {
    replace_tokens(automation.record, command.entropy, now.node.sealer());
    audit(automation, "webhook.rotated");
    now.rows.put(keys::automation(automation.id()), automation.record);
  }
  now.respond(200, view_webhook(automation.record, now.node));
}

} // namespace reeve
