#include "runtime/steps/agent/tool_actions.hpp"

#include "runtime/agent/offers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/agent/checks.hpp"
#include "runtime/steps/agent/memory.hpp"
#include "runtime/steps/agent/repeated_writes.hpp"
#include "runtime/steps/agent/thread_control.hpp"
#include "runtime/steps/agent/tool_calls.hpp"
#include "runtime/steps/shared/redirects.hpp"
#include "runtime/steps/shared/results.hpp"
#include "runtime/steps/shared/sandbox_plans.hpp"
#include "runtime/steps/shared/tool_files.hpp"
#include "runtime/steps/shared/tool_plans.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Gives a fault, in words for the model, if it named a tool that it was not offered, wrote no
/// JSON, or passes on a mask.
result<json::value> arguments_of(const active_step& call, const picked_call& picked) {
  if (picked.connector.empty())
    return fault{fmt::format("there is no tool \"{}\"; use only those that you were offered",
                             shorten(picked.name, 100))};
  if (trim(picked.arguments).empty())
    return json::object{};
  const auto text = picked.sealed_arguments.empty()
                        ? picked.arguments
                        : open_sealed(picked.sealed_arguments, call.run.ctx.node.sealer());
  if (repeats_mask(caller_of(call), text))
    return fault{fmt::format("the tool did not run: {} stands for a value that is hidden from you, "
                             "and cannot be passed on; do without it, or report the failure",
                             hidden_credential)};
  auto arguments = parse_json(text);
  if (!arguments)
    return fault{"the tool did not run, since its arguments are not valid JSON: " +
                 arguments.error().message};
  if (auto* members = arguments->if_object(); members != nullptr && picked.connector != own_tools)
    if (auto failure = find_named_files(call, *members))
      return *std::move(failure);
  return arguments;
}

/// Calls that share the working directory go in the order that the model gave.
bool must_wait_for_sandbox(const active_step& call) {
  const auto is_in_line = [&](const cursor& at) {
    return at.tool && at.tool->in_sandbox && at.nest == call.at.nest;
  };
  return is_in_line(call.at) && call.run.find_cursor(is_in_line) != &call.at;
}

/// None if the call has failed, or waits for a connector's tools.
std::optional<action> plan_tool_call(const active_step& call) {
  const auto picked = call_of(call);
  auto arguments = arguments_of(call, picked);
  if (!succeeded(call, arguments) || !check_arguments(call, *arguments))
    return std::nullopt;
  if (picked.connector == sandbox_name)
    return plan_sandbox_tool(call, picked.tool, *arguments);
  if (picked.connector == automation_tools)
    return plan_automation_call(picked.tool, *std::move(arguments));
  if (picked.connector != own_tools)
    return plan_tool(call, picked.connector, picked.tool, *std::move(arguments));
  if (picked.tool == thread_control_name)
    return plan_thread_control(call, *std::move(arguments));
  step_failed(call, error_cause::step_error, why_not_finished(*arguments));
  return std::nullopt;
}

} // namespace

void begin_tool_call(const active_step& call) {
  if (must_wait_for_sandbox(call)) {
    call.at.step.phase = step_phase::in_line;
    return;
  }
  auto planned = plan_tool_call(call);
  if (!planned)
    return;
  apply_redirect(call, *planned, false);
  act(call, *std::move(planned), check_for_repetition);
}

void receive_tool_result(const active_step& call, const call_outcome& outcome) {
  receive_result(call, outcome,
                 rules_of_called_tool(call, [&] { return arguments_of(call, call_of(call)); }));
}

} // namespace reeve
