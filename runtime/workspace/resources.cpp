#include "runtime/api/definitions.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/workspace/loosening.hpp"
#include "runtime/workspace/saving.hpp"
#include "runtime/workspace/workspace_context.hpp"

namespace reeve {

void handle(const workspace_context& workspace, const save_resource& command) {
  auto& ctx = workspace.ctx;
  const auto& save = command.save;
  auto key = keys::resource(workspace.id, command.kind, save.name);
  const auto before = load<resource_record>(ctx.rows, key);
  const auto next = next_version(ctx, save, before ? &before->current : nullptr);
  if (!next)
    return;
  const resource_record record{command.kind, save.name, before ? before->created_at : ctx.now,
                               *next};
  if (!save.dry_run && (!before || before->current.version != next->version)) {
    ctx.rows.put(std::move(key), record);
    const auto loosened =
        before && command.kind == resource_kind::connector
            ? loosened_in_connector(stored_json(before->current.resolved), save.resolved)
            : loosenings{};
    ctx.audit(workspace.id, std::string{name_of(command.kind)} + (before ? ".changed" : ".created"),
              save.name,
              with_loosened(object_writer{}.number("version", next->version).finish(), loosened));
  }
  ctx.respond(before ? response_code::ok : response_code::created,
              with_warnings(view_resource(record, {}, ctx.node, *ctx.caller), &save.warnings));
  ctx.reply.version = tag_of(*next);
}

void handle(const workspace_context& workspace, const delete_resource& command) {
  auto& ctx = workspace.ctx;
  auto key = keys::resource(workspace.id, command.kind, command.name);
  const auto record = load<resource_record>(ctx.rows, key);
  if (!record)
    return ctx.refuse(response_code::not_found, no_such(name_of(command.kind), command.name));
  if (!check_if_match(ctx, command.if_match, record->current))
    return;
  ctx.rows.erase(std::move(key));
  ctx.audit(workspace.id, std::string{name_of(command.kind)} + ".deleted", command.name);
  ctx.respond(response_code::no_content, {});
}

void handle(const workspace_context& workspace, const note_change& command) {
  workspace.ctx.audit(workspace.id, command.action, command.subject);
  workspace.ctx.reply = command.given;
}

void handle(const workspace_context& workspace, const keep_upload& command) {
  auto& ctx = workspace.ctx;
  const upload_record kept{command.file, ctx.now + limits::unused_upload};
  ctx.rows.put(keys::upload(workspace.id, ctx.caller->number, kept.file.id), kept, kept.expires_at);
  ctx.respond(response_code::created, to_json(to_value(kept.file)));
}

} // namespace reeve
