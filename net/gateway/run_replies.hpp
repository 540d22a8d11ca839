#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/api/previews.hpp"

/// Replies that hold a whole run.
namespace reeve::api {

/// The parameters `outputs` and `preview_bytes`.
preview_size query_preview(const api_call& call);

/// 200 for a run that has ended, and 202 for any other.
response_code code_by_status(run_status status);

/// A sweep may erase a run's parts while the gateway reads them, so it looks again afterwards.
void refuse_if_erased(const api_call& call, const run_id& run);
/// Has that done once the body's other parts have been read.
void end_unless_erased(streamed_text& body, const api_call& call, const run_id& run);

/// Call it on a worker.
void send_run(api_call& call, response_code code, const run_record& run, preview_size most);

enum class status_rule { as_decided, by_run_status };
/// Passes on an actor's response that names a run, and reads the run if it was too large for the
/// actor to show. Safe on any thread.
void pass_on_run(const api_call& call, response given, preview_size most, status_rule rule);

} // namespace reeve::api
