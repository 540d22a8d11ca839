#pragma once

#include "net/gateway/api_call.hpp"

/// Gives a caller the reply that a run's `respond` step makes.
namespace reeve::api {

/// Runs on a worker, and must respond. `run` has ended without a reply, or is still at work when
/// the time is up; it is null if the run has been deleted.
using reply_fallback = std::function<void(api_call&, const run_record* run)>;

/// Waits without a thread for the reply of a run that was made with `reply_wanted_by`, and sends
/// it. It does not check who asks. Safe on any thread.
void send_reply_of_run(const api_call& call, workspace_id workspace, const run_id& run,
                       instant until, reply_fallback otherwise);

} // namespace reeve::api
