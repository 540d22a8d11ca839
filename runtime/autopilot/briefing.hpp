#pragma once

#include "runtime/autopilot/watcher_turn.hpp"

namespace reeve {

/// What a check is told beside the settings, and is stored as its stimulus: `time`, `notes`,
/// `last_check`, `last_question`, `last_run` and `message`. Its size is bounded.
json::object briefing_for(const watcher_turn& watcher, const check_record& check);

} // namespace reeve
