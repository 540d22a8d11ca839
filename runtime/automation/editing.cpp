#include "runtime/automation/editing.hpp"

#include "runtime/automation/lanes.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/ticks.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/views/definitions.hpp"
#include "runtime/workspace/saving.hpp"

namespace reeve {
namespace {

void replace_tokens(automation_record& record, std::string_view entropy, const vault& sealer) {
  const auto owner = static_cast<std::uint64_t>(record.id);
  record.sealed_token = sealer.seal(make_token(token_kind::hook_token, owner, entropy));
  record.sealed_url_secret =
      sealer.seal(make_token(token_kind::hook_url, owner, entropy.substr(token_entropy_bytes)));
}

automation_record create(turn& now, home_id home, const save_automation& command) {
  const auto count = load<std::uint32_t>(now.rows, keys::home(home)).value_or(0) + 1;
  automation_record record{.id = nth_automation_at(home, count),
                           .workspace = now.caller->workspace,
                           .name = command.save.name,
                           .created_at = now.now,
                           .creator = now.caller->number,
                           .creator_email = now.caller->email};
  replace_tokens(record, command.entropy, now.node.sealer());
  now.rows.put(keys::home(home), count);
  now.rows.put(keys::automation_name(record.workspace, record.name), record.id);
  relist_automation(now.rows, record);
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

void adopt(automation_turn& automation, const save_automation& command,
           const std::optional<saved_definition>& before, const saved_definition& next) {
  auto& record = automation.record;
  const auto& definition = *command.definition;
  const auto state_before = record.state;
  if (!before || automation.definition().enabled != definition.enabled)
    record.state = definition.enabled ? automation_state::active : automation_state::paused;
  record.version = next.version;
  automation.now.rows.put(keys::version(record.id, next.version), next);
  automation.now.rows.put(keys::automation(record.id), record);
  if (!before || record.state != state_before ||
      !same_timing(stored_json(before->resolved), command.save.resolved))
    plan_ticks(automation, definition);
  plan_draining(automation);
  replan_retention_sweep(automation, definition.retention);
  automation.save();
}

} // namespace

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
  show(automation, existing ? 200 : 201, &command.save.warnings);
  if (command.save.dry_run) {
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
  plan_ticks(automation, {});
  begin_deletion(automation);
  now.respond(204, {});
}

void pause_or_resume(automation_turn& automation, bool paused) {
  const auto state = paused ? automation_state::paused : automation_state::active;
  if (automation.record.state != state) {
    automation.record.state = state;
    automation.now.rows.put(keys::automation(automation.id()), automation.record);
    plan_ticks(automation, automation.definition());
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
  if (hook == nullptr)
    return now.refuse(409, "This automation has no webhook. Give it `stimulus: {type: webhook}`.");
  if (!command.entropy.empty()) {
    replace_tokens(automation.record, command.entropy, now.node.sealer());
    now.rows.put(keys::automation(automation.id()), automation.record);
  }
  now.respond(200, view_webhook(automation.record, now.node));
}

} // namespace reeve
