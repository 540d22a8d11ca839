#pragma once

#include "runtime/run/active_step.hpp"

/// Files in the arguments and the results of tools.
namespace reeve {

/// In what a model wrote, puts the file in place of each file's id or description. It is a fault,
/// in words for the model, if the run does not hold the file.
std::optional<fault> find_named_files(const active_step& call, json::object& arguments);

/// For a tool that takes only text: puts each file's bytes, in base64, in place of the file.
std::optional<fault> inline_files(const active_step& step, std::string_view schema,
                                  json::object& arguments);

/// Makes files of the binary content of an MCP tool's result, as `mcp_reply` lists it, and adds
/// them to the output.
result<json::value> with_result_files(const active_step& step, json::value output,
                                      const json::array& listed);

} // namespace reeve
