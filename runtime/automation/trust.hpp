#pragma once

#include "runtime/automation/automation_turn.hpp"

/// The trust record, by which `autonomy.write: earn` stops asking.
namespace reeve {

trust_record load_trust(row_source& rows, automation_id automation);
void take_trust_report(automation_turn& automation, const trust_report& report);
/// For when the current version changed the steps.
void restart_trust(automation_turn& automation);

} // namespace reeve
