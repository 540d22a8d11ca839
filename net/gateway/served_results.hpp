#pragma once

#include "net/gateway/mcp_server.hpp"

/// What another agent is told of its call at `/mcp/NAME`. It sees what a model of Reeve's would,
/// with hidden values masked.
namespace reeve::api {

/// The argument by which an agent asks for a call that it has made to be made once more.
inline constexpr std::string_view repeat_argument = "reeve_repeat";

struct served_run {
  run_id id;
  bool is_earlier = false; ///< An equal call started it.
};

/// For a `tool_reply`, on a worker. `found` may be unfinished, and is null if it has been deleted.
std::string served_result(const api_call& call, const served_run& run, const run_record* found);
std::string refused_result(std::string_view why);

} // namespace reeve::api
