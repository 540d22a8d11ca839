#pragma once

#include "runtime/automation/starting.hpp"

namespace reeve {

/// Makes a new run, on today's version, that reuses what an ended one finished.
/// `origin` is for a child that is retried with its caller.
void retry(automation_context& automation, const retry_run& command,
           const call_origin* origin = nullptr);

/// A run and all its retries form one chain, also if one was retried twice. Only the last of them
/// knows what has been done, so only that one can be retried freely.
run_id last_in_chain(row_source& rows, run_id run);

} // namespace reeve
