#pragma once

#include "net/gateway/api_call.hpp"

/// The tools of the MCP server, which data/mcp_tools.yaml lists. Each is a request to the API.
namespace reeve::api {

std::string_view mcp_instructions();

/// Those that the member's role allows, as `tools/list` gives them.
json::array list_mcp_tools(const member_record& caller);

/// Takes the members of a tool's result, as the text of an object. Runs on any thread.
using tool_reply = std::function<void(std::string result)>;

/// False, with nothing done, if there is no such tool.
[[nodiscard]] bool call_mcp_tool(const api_call& call, std::string_view name,
                                 json::object arguments, tool_reply done);

} // namespace reeve::api
