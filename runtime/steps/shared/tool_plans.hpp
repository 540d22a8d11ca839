#pragma once

#include "runtime/connectors/tools.hpp"
#include "runtime/run/action.hpp"
#include "runtime/run/active_step.hpp"
#include "runtime/steps/shared/reply_rules.hpp"

/// Calls of a connector's tool, whether an `action` step names it or an agent picks it.
namespace reeve {

/// Takes null for an empty object, and fails the step if the arguments are anything else but one.
[[nodiscard]] bool check_arguments(const active_step& step, json::value& arguments);

/// `arguments` have passed `check_arguments`. None if the step has failed, or waits for the
/// connector's tools.
std::optional<action> plan_tool(const active_step& step, const std::string& connector,
                                const std::string& name, json::value arguments);

/// For the tool `automation:NAME`.
action plan_automation_call(const std::string& automation, json::value arguments);

/// Whether the text has a mask in it. A longer row of stars is only a rule or a decoration.
bool has_mask(std::string_view text);

/// The `action::target` of any call of the tool.
json::object target_of(const connector_definition& connector, const tool_facts& tool);

/// The tool as it is today. Null if the workspace has no such HTTP tool.
const http_tool* find_http_tool(const workspace_view& workspace, const tool_grant& named);

/// How the replies of the tool that the step calls are read.
reply_rules rules_of_called_tool(const active_step& step,
                                 std::function<result<json::value>()> arguments);

} // namespace reeve
