#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/api/previews.hpp"

/// `?wait=`: holds a reply until its run has ended or is suspended. A waiting request has no
/// thread.
namespace reeve::api {

/// For a command whose response is a run.
message_envelope envelope_for_new_run(const api_call& call);

/// Runs on a worker, at once and after each change that leaves the run other than `running`, or
/// stores its reply. Returns the work that replies, or nothing to keep waiting.
using wait_check = std::function<api_call::handler(const api_call&, bool time_is_up)>;
void reply_when(const api_call& call, const run_id& run, duration patience, wait_check look);
/// The same for a request that has no API key, and whose token is for a run of `workspace`.
void reply_when(const api_call& call, workspace_id workspace, const run_id& run, duration patience,
                wait_check look);

void reply_after_waiting(const api_call& call, const run_id& run, duration patience,
                         preview_size most);

} // namespace reeve::api
