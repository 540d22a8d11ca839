#pragma once

#include "runtime/model/step_kind.hpp"

namespace reeve {

/// The one step of `type: mcp`. It calls `stimulus.tool` with `stimulus.arguments`, if that is
/// among `tools`. No definition can name this kind.
step_kind_ptr make_served_tool(std::vector<tool_grant> tools);

} // namespace reeve
