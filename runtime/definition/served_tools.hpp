#pragma once

// Reads `type: mcp`.

#include "runtime/definition/step_reader.hpp"

namespace reeve::reading {

mcp_stimulus read_mcp_stimulus(object_reader& keys);

/// Gives the automation's one step, and refuses the keys that would give it others.
step read_served_tools(object_reader& top, mcp_stimulus& served, const step_table& kinds,
                       step_standings& standings);

} // namespace reeve::reading
