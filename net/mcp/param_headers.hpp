#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/json.hpp"

namespace reeve::mcp {

/// Why a tool's `x-mcp-header` annotations are invalid, if they are.
std::optional<fault> check_param_headers(const json::value& tool);

/// `Mcp-Name` and the `Mcp-Param-*` headers of a stateless call to a tool that passed the check.
header_list call_headers(const json::value& tool, const json::object& arguments);

} // namespace reeve::mcp
