#include "runtime/steps/shared/tool_plans.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/connectors/requests.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/resources.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/tool_listings.hpp"
#include "runtime/steps/shared/carried_files.hpp"
#include "runtime/steps/shared/request_readings.hpp"
#include "runtime/steps/shared/sandbox_plans.hpp"
#include "runtime/steps/shared/tool_files.hpp"

#include <fmt/format.h>

namespace reeve {
namespace {

result<call> request_for(const active_step& step, const resource& entry, const tool_facts& tool,
                         const json::value& given) {
  const auto& workspace = step.run.workspace;
  const auto* http = entry.connector->find_tool(tool.name);
  if (is_file(given))
    return fault{"a file must be the value of one argument"};
  std::optional<json::object> with_bytes;
  if ((http == nullptr || http->encoding != request_encoding::multipart) &&
      !files_in(given).empty())
    if (auto failure = inline_files(step, tool.schema, with_bytes.emplace(given.get_object())))
      return *std::move(failure);
  const auto& arguments = with_bytes ? *with_bytes : given.get_object();
  if (http == nullptr) {
    auto endpoint = endpoint_of(workspace, entry);
    if (!endpoint)
      return endpoint.error();
    return mcp_request{*std::move(endpoint), tool.name, arguments};
  }
  auto request = render_tool_request(*entry.connector, *http, arguments, workspace);
  if (!request)
    return request.error();
  request->trusted_host = entry.is_trusted();
  request->as_file = large_replies::binary;
  if (auto failure = attach_files(step, *request, false))
    return *std::move(failure);
  return *std::move(request);
}

void call_picked_automation(const active_step& call, const json::value& arguments) {
  guarded_value input{copy_of(arguments)};
  if (is_sensitive(call))
    input.masked = hidden_credential;
  call.run.secrets.guard(input);
  call_automation(call, runnable(call.spec).called_tool(call).tool, input, true);
}

} // namespace

bool has_mask(std::string_view text) {
  for (auto at = text.find(hidden_credential); at != std::string_view::npos;) {
    const auto end = std::min(text.find_first_not_of('*', at), text.size());
    if (end - at == hidden_credential.size())
      return true;
    at = text.find(hidden_credential, end);
  }
  return false;
}

action plan_automation_call(const std::string& automation, json::value arguments) {
  json::object shown{
      {"type", "call"},     {"class", "write"},         {"connector", "automation"},
      {"tool", automation}, {"automation", automation}, {"args", copy_of(arguments)}};
  return {.facts = {{{"automation", {}, automation}},
                    action_class::write,
                    action_class::write,
                    std::move(arguments)},
          .shown = std::move(shown),
          .carry_out = call_picked_automation};
}

bool check_arguments(const active_step& step, json::value& arguments) {
  if (arguments.is_null())
    arguments.emplace_object();
  if (!arguments.is_object())
    step_failed(
        step, error_cause::step_error,
        fmt::format("the arguments must be an object, but they are {}", describe_type(arguments)));
  return arguments.is_object();
}

std::optional<action> plan_tool(const active_step& step, const std::string& connector,
                                const std::string& name, json::value arguments) {
  const auto* entry = need(step, resource_kind::connector, connector, name);
  const auto tool = entry != nullptr ? tool_of(step, *entry, name) : std::nullopt;
  if (!tool)
    return std::nullopt;
  auto request = request_for(step, *entry, *tool, arguments);
  if (!succeeded(step, request))
    return std::nullopt;
  action planned{.request = *std::move(request),
                 .facts = {{{connector, entry->connector->category, name}},
                           tool->classed_as,
                           tool->classed_as,
                           std::move(arguments)},
                 .shown = target_of(*entry->connector, *tool),
                 .idempotent = tool->idempotent,
                 .cost = tool->cost};
  if (!step.at.tool)
    planned.target = planned.shown;
  planned.shown["args"] = copy_of(planned.facts.args);
  if (std::holds_alternative<http_request>(planned.request))
    planned.facts.other_readings.push_back(with_names_nested(planned.facts.args.get_object()));
  if (pushes_commits(step.run, connector, name))
    return with_push(step, std::move(planned));
  return planned;
}

json::object target_of(const connector_definition& connector, const tool_facts& tool) {
  json::object target{{"type", "action"},
                      {"class", name_of(tool.classed_as)},
                      {"connector", connector.name},
                      {"tool", tool.name}};
  if (const auto* http = connector.find_tool(tool.name))
    target["target"] = fmt::format("{} {}{}", http->method, connector.base_url, http->path);
  else
    target["target"] = fmt::format("{}{}", connector.base_url, fmt::join(connector.command, " "));
  return target;
}

const http_tool* find_http_tool(const workspace_view& workspace, const tool_grant& named) {
  const auto* entry = workspace.find(resource_kind::connector, named.connector);
  return entry != nullptr && entry->connector ? entry->connector->find_tool(named.tool) : nullptr;
}

reply_rules rules_of_called_tool(const active_step& step,
                                 std::function<result<json::value>()> arguments) {
  const auto* tool = find_http_tool(step.run.workspace, runnable(step.spec).called_tool(step));
  return {.paging = tool != nullptr && tool->paginate ? &*tool->paginate : nullptr,
          .tool = tool,
          .arguments = std::move(arguments)};
}

} // namespace reeve
