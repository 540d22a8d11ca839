#pragma once

#include "runtime/kernel/context.hpp"

/// The handlers of a workspace's commands, grouped by the file that defines them.
namespace reeve {

struct workspace_context {
  context& ctx;
  workspace_id id{};

  [[nodiscard]] workspace_record load_record() const {
    return load_existing<workspace_record>(ctx.rows, keys::workspace(id));
  }
  void store(const workspace_record& record) const { ctx.rows.put(keys::workspace(id), record); }
};

// founding.cpp
void handle(const workspace_context& workspace, const ensure_owner& command);
void handle(const workspace_context& workspace, const create_workspace& command);
void handle(const workspace_context& workspace, const change_settings& command);

// people.cpp
void handle(const workspace_context& workspace, const save_member& command);
void handle(const workspace_context& workspace, const remove_member& command);
void handle(const workspace_context& workspace, const make_key& command);
void handle(const workspace_context& workspace, const revoke_key& command);
/// Stores a new member with a first key, and gives their view with that key.
std::string enrol(const workspace_context& workspace, workspace_record& record,
                  member_record member, std::string_view entropy);

// resources.cpp
void handle(const workspace_context& workspace, const save_resource& command);
void handle(const workspace_context& workspace, const delete_resource& command);
void handle(const workspace_context& workspace, const note_change& command);
void handle(const workspace_context& workspace, const keep_upload& command);

// spending.cpp
void handle(const workspace_context& workspace, const show_usage& command);
void handle(const workspace_context& workspace, const credit_used_up& timer);

// seats.cpp
void handle(const workspace_context& workspace, const claim_seat& command);

} // namespace reeve
