#include "runtime/automation/state_requests.hpp"

#include "runtime/api/runs.hpp"
#include "runtime/api/state.hpp"
#include "runtime/automation/authority.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/run/run_secrets.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

state_record record_for(automation_context& automation, const change_state& command,
                        const masker& secrets) {
  auto& ctx = automation.ctx;
  const auto& value = command.value.value();
  auto shown = copy_of(value);
  hide_credentials(shown, secrets);
  return {.key = command.key,
          .value = to_json(shown),
          .sealed_value = shown == value ? "" : ctx.node.sealer().seal(to_json(value)),
          .version = automation.record.version,
          .changed_at = ctx.now,
          .expires_at = command.ttl ? ctx.now + *command.ttl : never,
          .files = command.files};
}

} // namespace

void change(automation_context& automation, const change_state& command) {
  auto& ctx = automation.ctx;
  if (!ctx.caller->is_admin() && relies_on_admin_rights(automation))
    return ctx.refuse(
        response_code::forbidden,
        "This automation relies on admin rights, and its state may steer what it does "
        "with them, so only an admin may change that.");
  const auto secrets =
      masker_for(ctx.workspaces->at(automation.record.workspace), automation.version());
  auto shown_key = command.key;
  secrets.hide(shown_key);
  auto key = keys::state(automation.id(), keys::digest_of_key(command.key));
  if (command.value) {
    auto record = record_for(automation, command, secrets);
    record.key = shown_key;
    ctx.respond(response_code::ok, view_state(ctx.rows, record));
    ctx.shared.put(ctx.rows, std::move(key), record);
  } else if (ctx.shared.load<state_record>(ctx.rows, key, ctx.now)) {
    ctx.shared.erase(ctx.rows, std::move(key));
    ctx.respond(response_code::no_content, {});
  } else {
    return ctx.refuse(response_code::not_found, no_such("key", command.key));
  }
  ctx.audit(automation.record.workspace, command.value ? "state.set" : "state.deleted",
            automation.record.name, object_writer{}.text("key", shown_key).finish());
}

void free_key(automation_context& automation, const free_once_key& command) {
  auto& ctx = automation.ctx;
  auto key = keys::once_key(automation.id(), command.step, keys::digest_of_key(command.key));
  auto record = ctx.shared.load<once_record>(ctx.rows, key, ctx.now);
  if (const auto digest = from_base32(command.key); !record && digest) {
    key = keys::once_key(automation.id(), command.step, *digest);
    record = ctx.shared.load<once_record>(ctx.rows, key, ctx.now);
  }
  if (!record)
    return ctx.refuse(response_code::not_found, no_such("key", command.key));
  if (const auto run = load<run_record>(ctx.rows, keys::run(record->run));
      record->status == once_status::held && run && !has_ended(run->status))
    return ctx.refuse(
        response_code::conflict,
        fmt::format("The run {} holds this key, and has not ended. Drop its item, or cancel it.",
                    to_string(record->run)));
  ctx.shared.erase(ctx.rows, std::move(key));
  ctx.audit(automation.record.workspace, "once_key.freed", automation.record.name,
            object_writer{}
                .text("step", command.step)
                .text("key", record->key)
                .text("status", name_of(record->status))
                .finish());
  ctx.respond(response_code::no_content, {});
}

} // namespace reeve
