#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/base/limits.hpp"

/// MCP over Streamable HTTP, in its handshake and stateless forms. It keeps no session in either.
namespace reeve::api {

inline constexpr std::size_t largest_tool_result = 4 * limits::megabyte;

/// Takes the members of a tool's result, as the text of an object. Runs on any thread.
using tool_reply = std::function<void(std::string result)>;

struct mcp_tool_call {
  std::string name;
  json::object arguments;
  tool_reply done;
  std::function<void()> refuse_name; ///< In place of `done`, if there is no such tool. It throws.
};

/// What one endpoint serves. Both functions begin on a worker, and may finish later.
struct mcp_service {
  std::string instructions;
  std::function<void(api_call&, std::function<void(json::array tools)> done)> list_tools;
  std::function<void(api_call&, mcp_tool_call)> call_tool;
};

/// Answers one message of a client whose credentials have proved good.
void serve_mcp(api_call& call, const mcp_service& service);

/// One of a result's `content`.
std::string text_block(std::string_view text);

} // namespace reeve::api
