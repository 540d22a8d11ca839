#pragma once

#include "runtime/model/call.hpp"

namespace reeve::mcp {

mcp_reply refusal(std::string_view why);

/// Reads the final `result` of a `tools/call`.
/// Warns if a question of the tool's was declined on the way.
mcp_reply read_tool_result(const json::value& outcome, bool declined_question = false);

bool wants_input(const json::value& outcome);
/// Whether an `input_required` result asks a person a question.
bool asks_person(const json::value& outcome);
/// Sets `inputResponses` and `requestState` in a call's `params`, as an `input_required` result
/// asks. Nobody is there to answer, so questions are declined.
std::optional<fault> supply_input(const json::value& outcome, json::object& params);

} // namespace reeve::mcp
