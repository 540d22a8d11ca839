#include "runtime/automation/editing.hpp"
#include "runtime/webhook/identity.hpp"

#include "runtime/api/definitions.hpp"
#include "runtime/api/page_address.hpp"
#include "runtime/automation/authority.hpp"
#include "runtime/automation/concurrency_groups.hpp"
#include "runtime/automation/polling.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/ticks.hpp"
#include "runtime/automation/trust.hpp"
#include "runtime/automation/watching.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/workspace/loosening.hpp"
#include "runtime/workspace/saving.hpp"

#include "runtime/cache/stored_definitions.hpp"
#include <fmt/core.h>

namespace reeve {
namespace {

void replace_tokens(automation_record& record, std::string_view entropy, const vault& sealer) {
  const auto owner = static_cast<std::uint64_t>(record.id);
  record.sealed_token = sealer.seal(make_token(token_kind::hook_token, owner, entropy));
  record.sealed_url_secret =
      sealer.seal(make_token(token_kind::hook_url, owner, entropy.substr(token_entropy_bytes)));
}

automation_record create(context& ctx, home_id home, const save_automation& command) {
  auto record = new_automation(ctx, home);
  record.name = command.save.name;
  replace_tokens(record, command.entropy, ctx.node.sealer());
  ctx.rows.put(keys::automation_name(record.workspace, record.name), record.id);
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
  const std::array<std::string_view, 7> parts{"steps", "on_failure", "prompt",        "model",
                                              "tools", "sandbox",    "stimulus.tools"};
  return std::all_of(parts.begin(), parts.end(), [&](std::string_view key) {
    const auto *old_part = find_field(before, key), *new_part = find_field(after, key);
    return old_part != nullptr && new_part != nullptr ? same_json(*old_part, *new_part)
                                                      : old_part == new_part;
  });
}

// These read the resolved form, since a stored version may no longer validate.

std::string_view listened_connector(const json::value& resolved) {
  const auto* stimulus = member(resolved, "stimulus");
  return stimulus == nullptr ? std::string_view{} : text_member(*stimulus, "connector");
}

bool has_watcher(const json::value& resolved) {
  const auto* stimulus = member(resolved, "stimulus");
  return stimulus != nullptr && member(*stimulus, "autopilot") != nullptr;
}

bool has_poll(const json::value& resolved) {
  const auto* stimulus = member(resolved, "stimulus");
  return stimulus != nullptr && text_member(*stimulus, "type") == "poll";
}

bool is_enabled(const json::value& resolved) {
  const auto* enabled = member(resolved, "enabled");
  return enabled == nullptr || *enabled != json::value(false);
}

saved_definition load_current(row_source& rows, const automation_record& record) {
  return load_existing<saved_definition>(rows, keys::version(record.id, record.version));
}

/// Refuses the request unless the workspace may have one more enabled automation.
bool may_enable(context& ctx, bool has_seat) {
  const auto limit = ctx.workspaces->at(ctx.caller->workspace).settings.max_enabled_automations;
  if (limit && !has_seat)
    ctx.refuse(response_code::conflict,
               fmt::format("This workspace's `max_enabled_automations` is {}, and that many are "
                           "enabled. Pause one, save this one with `enabled: false`, or ask the "
                           "operator to raise the limit.",
                           *limit));
  return !ctx.reply.refused();
}

void audit(automation_context& automation, const char* action) {
  const auto& record = automation.record;
  automation.ctx.audit(record.workspace, action, record.name,
                       object_writer{}.number("version", record.version).finish());
}

void audit_save(automation_context& automation, const save_request& save,
                const json::value& earlier) {
  const auto& record = automation.record;
  object_writer details;
  details.number("version", record.version);
  if (save.restores)
    details.number("restored", save.restores->second);
  automation.ctx.audit(
      record.workspace, earlier.is_null() ? "automation.created" : "automation.changed",
      record.name, with_loosened(details.finish(), loosened_in_automation(earlier, save.resolved)));
}

/// The caller passes `fault` in, because looking it up here could put a version in the definition
/// cache that is never stored.
void respond(automation_context& automation, response_code code, const saved_definition& current,
             std::string_view fault, const diagnostics* warnings) {
  auto& ctx = automation.ctx;
  ctx.respond(code, with_warnings(
                        view_automation(ctx.rows, automation.record, fault, ctx.now, detail::whole),
                        warnings));
  ctx.reply.version = tag_of(current);
}

void warn_of_lost_keys(const automation_definition& before, save_automation& command) {
  for_each_step(before.steps, [&](const step& old, const std::string& /*path*/) {
    const auto is_it = [&old](const step& one) {
      return one.id == old.id && one.kind->traits().keeps_keys;
    };
    if (old.kind->traits().keeps_keys &&
        first_step_where(command.definition->steps, is_it) == nullptr)
      command.save.warnings.push_back(
          {"steps",
           fmt::format("the step {0} had `once_by`, and its keys go by that id, so its items "
                       "would be done again; to prevent that, keep `id: {0}` and `once_by`",
                       old.id)});
  });
}

void adopt(automation_context& automation, const save_automation& command,
           const std::optional<saved_definition>& before, const saved_definition& next) {
  auto& rows = automation.ctx.rows;
  auto& record = automation.record;
  const auto& definition = *command.definition;
  const bool was_active = before && record.state == automation_state::active;
  const bool had_fault = before && !automation.version().fault.empty();
  const bool has_new_daily_cap =
      before && automation.definition().budget.daily != definition.budget.daily;
  const auto earlier = before ? stored_json(before->resolved) : json::value{};
  if (const bool enabled = is_enabled(command.save.resolved);
      !before || is_enabled(earlier) != enabled)
    record.state = enabled ? automation_state::active : automation_state::paused;
  const bool is_active = record.state == automation_state::active;
  if (is_active && !was_active && !may_enable(automation.ctx, command.has_seat))
    return;
  relist_automation(rows, record);
  relist_listener(rows, record, listened_connector(earlier),
                  listened_connector(command.save.resolved));
  update_watcher(automation, definition, has_watcher(earlier));
  update_polling(automation, definition, has_poll(earlier));
  record.version = next.version;
  rows.put(keys::version(record.id, next.version), next);
  rows.put(keys::automation(record.id), record);
  if (is_active != was_active || had_fault || definition.poll() != nullptr ||
      !same_timing(earlier, command.save.resolved))
    plan_ticks(automation, definition);
  if (before && !same_work(earlier, command.save.resolved))
    restart_trust(automation);
  if (has_new_daily_cap)
    automation.ctx.send(daily_cap_changed{
        {record.workspace, {automation.ctx.now, record.id}, next.version, record.name}});
  plan_draining(automation);
  replan_retention_sweep(automation, definition.retention);
  audit_save(automation, command.save, earlier);
  automation.save();
}

} // namespace

automation_record new_automation(context& ctx, home_id home) {
  const auto count = load<std::uint32_t>(ctx.rows, keys::home(home)).value_or(0) + 1;
  ctx.rows.put(keys::home(home), count);
  return {.id = nth_automation_at(home, count),
          .workspace = ctx.caller->workspace,
          .created_at = ctx.now,
          .creator = ctx.caller->number,
          .creator_email = ctx.caller->email};
}

void save(context& ctx, home_id home, save_automation command) {
  auto& wanted = command.save;
  const auto existing = find_automation(ctx.rows, ctx.caller->workspace, wanted.name);
  const auto before = existing ? std::optional{load_current(ctx.rows, *existing)} : std::nullopt;
  if (wanted.restores) {
    if (!existing || existing->id != wanted.restores->first)
      return ctx.refuse(response_code::stale,
                        "The automation has been deleted meanwhile, with its versions.");
    wanted.resolved.as_object()["enabled"] = is_enabled(stored_json(before->resolved));
  }
  auto next = next_version(ctx, wanted, before ? &*before : nullptr);
  if (!next || !resolve_admin_rights(ctx, command, before, *next))
    return;
  automation_context automation{ctx, existing ? *existing : create(ctx, home, command)};
  if (existing)
    warn_of_lost_keys(automation.definition(), command);
  if (next->version != automation.record.version)
    adopt(automation, command, before, *next);
  if (!ctx.reply.refused())
    respond(automation, existing ? response_code::ok : response_code::created, *next, {},
            &wanted.warnings);
  if (command.save.dry_run || ctx.reply.refused()) {
    ctx.rows.batch() = {};
    ctx.effects.clear();
  }
}

void remove(automation_context& automation, const delete_automation& command) {
  auto& ctx = automation.ctx;
  auto& record = automation.record;
  const auto current = load_current(ctx.rows, record);
  if (!check_if_match(ctx, command.if_match, current))
    return;
  const auto resolved = stored_json(current.resolved);
  record.state = automation_state::deleted;
  ctx.rows.put(keys::automation(record.id), record);
  ctx.rows.erase(keys::automation_name(record.workspace, record.name));
  relist_automation(ctx.rows, record);
  relist_listener(ctx.rows, record, listened_connector(resolved), {});
  audit(automation, "automation.deleted");
  plan_ticks(automation, {});
  update_watcher(automation, automation.definition(), has_watcher(resolved));
  begin_deletion(automation);
  ctx.respond(response_code::no_content, {});
}

void pause_or_resume(automation_context& automation, const set_paused& command) {
  const auto state = command.paused ? automation_state::paused : automation_state::active;
  if (automation.record.state != state) {
    if (const auto& fault = automation.version().fault; !command.paused && !fault.empty())
      return automation.ctx.refuse(response_code::conflict,
                                   no_longer_valid("This automation", fault));
    if (!command.paused && !may_enable(automation.ctx, command.has_seat))
      return;
    automation.record.state = state;
    relist_automation(automation.ctx.rows, automation.record);
    audit(automation, command.paused ? "automation.paused" : "automation.resumed");
    automation.ctx.rows.put(keys::automation(automation.id()), automation.record);
    plan_ticks(automation, automation.definition());
    update_watcher(automation, automation.definition(), false);
    automation.save();
  }
  show(automation);
}

void show(automation_context& automation) {
  respond(automation, response_code::ok, load_current(automation.ctx.rows, automation.record),
          automation.version().fault, nullptr);
}

void show(automation_context& automation, const show_webhook& command) {
  auto& ctx = automation.ctx;
  const auto* hook = std::get_if<webhook_stimulus>(&automation.definition().stimulus);
  const bool has_page = hook != nullptr && hook->page;
  if (command.for_page && !has_page)
    return ctx.refuse(response_code::conflict, "This automation has no page. Give it `stimulus: "
                                               "{type: form}` or `{type: chat}`.");
  const bool serves_tools = automation.definition().mcp() != nullptr;
  if (!command.for_page && !serves_tools &&
      (hook == nullptr || !hook->connector.empty() || has_page))
    return ctx.refuse(response_code::conflict,
                      "This automation has no webhook. Give it `stimulus: {type: webhook}`.");
  if (!command.entropy.empty()) {
    replace_tokens(automation.record, command.entropy, ctx.node.sealer());
    audit(automation, has_page ? "page.rotated" : "webhook.rotated");
    ctx.rows.put(keys::automation(automation.id()), automation.record);
  }
  ctx.respond(response_code::ok, has_page
                                     ? view_page(automation.record, automation.version(), ctx.node)
                                 : serves_tools ? view_mcp_endpoint(automation.record, ctx.node)
                                                : view_webhook(automation.record, ctx.node));
}

} // namespace reeve
