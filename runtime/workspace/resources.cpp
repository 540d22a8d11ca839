#include "runtime/records/stored_text.hpp"
#include "runtime/views/definitions.hpp"
#include "runtime/views/object_writer.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/workspace/loosening.hpp"
#include "runtime/workspace/saving.hpp"
#include "runtime/workspace/workspace_turn.hpp"

namespace reeve {

void handle(const workspace_turn& workspace, const save_resource& command) {
  auto& now = workspace.now;
  const auto& save = command.save;
  auto key = keys::resource(workspace.id, command.kind, save.name);
  const auto before = load<resource_record>(now.rows, key);
  const auto next = next_version(now, save, before ? &before->current : nullptr);
  if (!next)
    return;
  const resource_record record{command.kind, save.name, before ? before->created_at : now.now,
                               *next};
  if (!save.dry_run && (!before || before->current.version != next->version)) {
    now.rows.put(std::move(key), record);
    const auto loosened =
        before && command.kind == resource_kind::connector
            ? loosened_in_connector(stored_json(before->current.resolved), save.resolved)
            : loosenings{};
    now.audit(workspace.id, std::string{name_of(command.kind)} + (before ? ".changed" : ".created"),
              save.name,
              with_loosened(object_writer{}.number("version", next->version).finish(), loosened));
  }
  now.respond(before ? 200 : 201,
              with_warnings(view_resource(record, {}, now.node, *now.caller), &save.warnings));
  now.reply.version = tag_of(*next);
}

void handle(const workspace_turn& workspace, const delete_resource& command) {
  auto& now = workspace.now;
  auto key = keys::resource(workspace.id, command.kind, command.name);
  const auto record = load<resource_record>(now.rows, key);
  if (!record)
    return now.refuse(404, no_such(name_of(command.kind), command.name));
  if (!check_if_match(now, command.if_match, record->current))
    return;
  now.rows.erase(std::move(key));
  now.audit(workspace.id, std::string{name_of(command.kind)} + ".deleted", command.name);
  now.respond(204, {});
}

void handle(const workspace_turn& workspace, const note_change& command) {
  workspace.now.audit(workspace.id, command.action, command.subject);
  workspace.now.reply = command.given;
}

} // namespace reeve
