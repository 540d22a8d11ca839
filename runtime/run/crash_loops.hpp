#pragma once

#include "runtime/run/run_state.hpp"

/// Finds the run that makes nodes crash, and fails it. The counts are in the run's header, so they
/// follow it from node to node.
///
/// A run that was at work in three crashes in a row is a suspect. Suspects take steps and replies
/// only in turns, and a node gives one turn at a time. A turn is stored before its work begins, so
/// a crash leaves it behind as evidence.
namespace reeve {

/// Comes first in each decision. If the shard has been taken anew since the run's last one, this
/// counts the crash, and may fail the run.
void notice_takeover(run_state& run);

/// Whether the run may take no step until it has a turn.
bool awaits_turn(const run_record& run);

void handle(run_state& run, const begin_turn& turn);
void handle(run_state& run, const end_turn& turn);

/// The run has taken the outcome of a call, or has begun a step.
void note_progress(run_state& run);

/// Comes last in each decision. Notes whether the run is at work, and asks for a turn or ends one.
void update_crash_history(run_state& run);

} // namespace reeve
