#pragma once

#include "runtime/model/call.hpp"

#include <cstddef>
#include <string>

namespace reeve {

/// With this many, one automation may run 16 commands at once.
inline constexpr std::size_t sandboxes_at_once = 22;
inline constexpr std::size_t library_calls_at_once = 16;
inline constexpr std::size_t connections_per_origin = 2048;
/// A request or a reply up to this size is a part of what any call costs, and is not counted.
inline constexpr std::size_t small_call_bytes = std::size_t{16} * 1024;

/// What a call holds of the node while it is in flight, beside its place among all calls.
struct call_needs {
  std::string destination; ///< An origin, an MCP server's process, or the sandbox.
  std::size_t most_at_destination = connections_per_origin;
  std::size_t bytes = 0; ///< Of the request; zero if it is small.
};

call_needs needs_of(const http_request& request);
call_needs needs_of(const model_request& request);
call_needs needs_of(const mcp_request& request);
call_needs needs_of(const sandbox_request& request);
call_needs needs_of(const library_request& request);
call_needs needs_of_call(const call& request);

} // namespace reeve
