#pragma once

#include "runtime/engine/turn.hpp"

/// What can be said to a workspace, grouped by the file that decides it. All but a letter answer
/// the request.
namespace reeve {

struct workspace_turn {
  turn& now;
  workspace_id id{};

  [[nodiscard]] workspace_record load_record() const {
    return load_existing<workspace_record>(now.rows, keys::workspace(id));
  }
  void store(const workspace_record& record) const { now.rows.put(keys::workspace(id), record); }
};

// founding.cpp
void handle(const workspace_turn& workspace, const ensure_owner& command);
void handle(const workspace_turn& workspace, const create_workspace& command);
void handle(const workspace_turn& workspace, const change_settings& command);

// people.cpp
void handle(const workspace_turn& workspace, const save_member& command);
void handle(const workspace_turn& workspace, const remove_member& command);
void handle(const workspace_turn& workspace, const make_key& command);
void handle(const workspace_turn& workspace, const revoke_key& command);
/// Stores a new member with a first key, and gives their view with that key.
std::string enrol(const workspace_turn& workspace, workspace_record& record, member_record member,
                  std::string_view entropy);

// resources.cpp
void handle(const workspace_turn& workspace, const save_resource& command);
void handle(const workspace_turn& workspace, const delete_resource& command);
void handle(const workspace_turn& workspace, const note_change& command);

// ledger.cpp
void handle(const workspace_turn& workspace, const letter& sent);
void handle(const workspace_turn& workspace, const show_usage& command);

// seats.cpp
void handle(const workspace_turn& workspace, const claim_seat& command);

} // namespace reeve
