#pragma once

#include "net/gateway/uploaded_bodies.hpp"

namespace reeve::api {

/// Starts a run by hand, and first prepares and stores its large body. For a heavy thread.
void start_large_run(api_call& call, body_files given);

} // namespace reeve::api
