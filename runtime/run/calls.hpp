#pragma once

#include "runtime/run/flow.hpp"

/// Steps that call out. The intent is committed before a call leaves, so that after a crash it is
/// known which calls may have happened.
namespace reeve {

void take(const active_step& step, const http_step& http);
void take(const active_step& step, const agent_step& agent);

/// A result that no step waits for is late, and does nothing.
void receive_outcome(run_state& run, const call_finished& finished);

/// Deals with the calls that were in flight when an earlier owner of the shard stopped.
void recover_calls(run_state& run);

} // namespace reeve
