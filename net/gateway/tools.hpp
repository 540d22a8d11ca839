#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/connectors/tools.hpp"

namespace reeve::api {

using tool_taker =
    std::function<void(api_call&, std::vector<tool_facts>, const diagnostics& warnings)>;

/// Gives a connector's tools to `take`, on a worker, or refuses the request. An MCP server is asked
/// for its own.
void list_connector_tools(api_call& call, const std::shared_ptr<const workspace_view>& workspace,
                          const std::string& name, tool_taker take);

} // namespace reeve::api
