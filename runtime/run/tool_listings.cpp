#include "runtime/run/tool_listings.hpp"

#include "runtime/calls/failures.hpp"
#include "runtime/connectors/requests.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/call_room.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr duration usual_timeout = std::chrono::seconds{60};

std::string listing_key(const active_step& step, std::string_view connector) {
  return keys::part(step.run.record.id, keys::run_part::listing, connector);
}

void ask_for_listing(const active_step& step, const resource& connector) {
  auto endpoint = endpoint_of(step.run.workspace, connector);
  if (!succeeded(step, endpoint))
    return;
  mcp_request request{*std::move(endpoint)};
  auto room = claim_room(step, needs_of(request));
  if (!room)
    return;
  // The row notes the connector's version now, so that one saved during the call is asked again.
  step.run.ctx.rows.put(listing_key(step, connector.record.name),
                        listing_record{connector.record.current.saved_at});
  launch(step,
         gate::issue(gate::clear_question(), no_money(), std::move(request),
                     timeout_for(step, usual_timeout)),
         std::move(room), {.purpose = call_purpose::listing, .party = connector.record.name});
}

} // namespace

result<mcp_endpoint> endpoint_of(const workspace_view& workspace, const resource& connector) {
  auto endpoint = render_endpoint(*connector.connector, workspace);
  if (endpoint) {
    endpoint->name = to_string(workspace.id) + "/" + connector.record.name;
    endpoint->trusted_host = connector.is_trusted();
  }
  return endpoint;
}

std::optional<std::vector<tool_facts>> tools_of(const active_step& step,
                                                const resource& connector) {
  const auto& definition = *connector.connector;
  if (!definition.is_mcp)
    return http_tools(definition);
  const auto listed = load<listing_record>(step.run.ctx.rows, listing_key(step, definition.name));
  if (listed && !listed->tools.empty() &&
      listed->connector_saved_at == connector.record.current.saved_at)
    return mcp_tools(definition, stored_json(listed->tools));
  ask_for_listing(step, connector);
  return std::nullopt;
}

std::optional<tool_facts> tool_of(const active_step& step, const resource& connector,
                                  std::string_view name) {
  if (const auto* tool = connector.connector->find_tool(name))
    return facts_of(*tool);
  auto tools = tools_of(step, connector);
  if (!tools)
    return std::nullopt;
  for (auto& tool : *tools)
    if (tool.name == name)
      return std::move(tool);
  step_failed(step, error_cause::not_configured,
              fmt::format("the connector \"{0}\" has no tool \"{1}\"; `reeve tools {0}` lists them",
                          connector.record.name, name));
  return std::nullopt;
}

void receive_listing(const active_step& step, const call_outcome& outcome) {
  const auto connector = step.progress().last.party;
  const auto unlisted = [&](std::string_view why) {
    return fmt::format("the tools of \"{}\" could not be listed: {}", connector, why);
  };
  if (const auto* failure = std::get_if<call_failure>(&outcome)) {
    retry_or_fail(step, {error_cause::step_error, unlisted(failure->message),
                         failure->passing ? attempts_of(step) : 1, failure->retry_after,
                         is_rate_limit(*failure)});
    return;
  }
  auto reply = std::get<mcp_reply>(outcome);
  // The run's own short secrets stay, or one could change a tool's name or its schema.
  auto secrets = credentials_of(step.run.workspace, resource_kind::connector, connector);
  secrets.include(step.run.workspace.secrets());
  secrets.hide(reply.value);
  if (reply.is_error)
    return step_failed(step, error_cause::step_error,
                       unlisted(masked_failure(step, to_display(reply.value))));
  if (!reply.warning.empty())
    step.run.warn(step.address(), fmt::format("the tools of \"{}\": {}", connector, reply.warning));

  auto listed = load_existing<listing_record>(step.run.ctx.rows, listing_key(step, connector));
  listed.tools = to_json(reply.value);
  step.run.ctx.rows.put(listing_key(step, connector), listed);
  step.progress().failures_in_preparing = 0;
}

} // namespace reeve
