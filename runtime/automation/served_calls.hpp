#pragma once

#include "runtime/automation/automation_context.hpp"

namespace reeve {

/// Starts the run of another agent's call, unless an equal call's run stands for it. MCP has no
/// idempotency key, and an agent that hears nothing calls again.
void receive_tool_call(automation_context& automation, const take_tool_call& asked);

} // namespace reeve
