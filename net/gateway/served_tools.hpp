#pragma once

#include "net/gateway/api_call.hpp"

namespace reeve::api {

/// Answers one message at `/mcp/NAME`, whose token has proved to be the automation's. For a worker.
void serve_tools_of(api_call& call, const automation_record& automation);

} // namespace reeve::api
