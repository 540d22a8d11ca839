#include "runtime/workspace/decide.hpp"

#include "runtime/views/definitions.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/workspace/saving.hpp"

namespace reeve {
namespace {

constexpr std::uint64_t first_member = 1;
constexpr std::uint64_t first_key = 1;

void handle(turn& now, workspace_id workspace, const ensure_owner& command) {
  if (!now.rows.get(keys::workspace(workspace))) {
    now.rows.put(keys::workspace(workspace), workspace_record{command.workspace_name, now.now});
    now.rows.put(keys::member(workspace, first_member),
                 member_record{workspace, first_member, "Owner", "owner@localhost",
                               member_role::owner, true});
  }
  auto key = keys::api_key(workspace, first_key);
  const auto stored = load<api_key_record>(now.rows, key);
  if (!stored || stored->hash != command.key_hash)
    now.rows.put(std::move(key), api_key_record{first_member, command.key_hash, now.now});
}

void handle(turn& now, workspace_id workspace, const save_resource& command) {
  const auto& save = command.save;
  auto key = keys::resource(workspace, command.kind, save.name);
  const auto before = load<resource_record>(now.rows, key);
  const auto next = next_version(now, save, before ? &before->current : nullptr);
  if (!next)
    return;
  const resource_record record{command.kind, save.name, before ? before->created_at : now.now,
                               *next};
  if (!save.dry_run)
    now.rows.put(std::move(key), record);
  now.respond(before ? 200 : 201, with_warnings(view_resource(record), &save.warnings));
  now.reply.version = next->version;
}

void handle(turn& now, workspace_id workspace, const delete_resource& command) {
  auto key = keys::resource(workspace, command.kind, command.name);
  const auto record = load<resource_record>(now.rows, key);
  if (!record)
    return now.refuse(404, no_such(name_of(command.kind), command.name));
  if (!check_if_match(now, command.if_match, record->current.version))
    return;
  now.rows.erase(std::move(key));
  now.respond(204, {});
}

void handle(turn& now, workspace_id /*workspace*/, const remember_answer& command) {
  now.reply = command.given.value_or(answer{.status = remember_answer::unanswered});
}

} // namespace

void decide(turn& now, workspace_id workspace, const workspace_command& command) {
  std::visit([&](const auto& inner) { handle(now, workspace, inner); }, command);
  if (!now.rows.batch().empty())
    now.effects.emplace_back(effects::workspace_changed{});
}

} // namespace reeve
