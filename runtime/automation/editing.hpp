#pragma once

#include "runtime/automation/automation_turn.hpp"

/// What people do to an automation itself. Each of these answers the request.
namespace reeve {

/// Takes the next id at that home for the caller. The record is not stored yet.
automation_record new_automation(turn& now, home_id home);

void save(turn& now, home_id home, save_automation command);
void remove(automation_turn& automation, const delete_automation& command);
void pause_or_resume(automation_turn& automation, const set_paused& command);
void show(automation_turn& automation);
void show(automation_turn& automation, const show_webhook& command);

} // namespace reeve
