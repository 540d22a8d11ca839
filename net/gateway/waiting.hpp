#pragma once

#include "net/gateway/api_call.hpp"

/// `?wait=`: holds a reply until its run has ended or is suspended. A waiting request has no
/// thread.
namespace reeve::api {

/// For a command whose answer is a run.
envelope cover_for_new_run(const api_call& call);

void reply_when_settled(const api_call& call, const run_id& run, duration patience);

} // namespace reeve::api
