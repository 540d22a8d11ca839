#include "net/gateway/tools.hpp"

#include "net/gateway/handlers.hpp"
#include "runtime/access/needs.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/calls/spooled_replies.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/policy/gate.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/tool_listings.hpp"

namespace reeve::api {
namespace {

constexpr duration patience = std::chrono::seconds{60};

void reply_with_tools(const api_call& call, const std::vector<tool_facts>& tools,
                      const diagnostics& warnings) {
  std::vector<std::string> views;
  views.reserve(tools.size());
  for (const auto& tool : tools)
    views.push_back(view_tool(tool));
  call.reply(
      200,
      with_warnings(object_writer{}.raw("items", json_list(views)).raw("next_cursor", {}).finish(),
                    &warnings));
}

void take_listing(api_call& call, const workspace_view& workspace,
                  const connector_definition& connector, call_outcome outcome,
                  const tool_taker& take) {
  auto secrets = credentials_of(workspace, resource_kind::connector, connector.name);
  secrets.include(workspace.secrets());
  auto* reply = std::get_if<mcp_reply>(&outcome);
  if (reply == nullptr || reply->is_error) {
    auto why =
        reply == nullptr ? std::get<call_failure>(outcome).message : to_display(reply->value);
    secrets.hide(why);
    refuse(502, "The MCP server's tools could not be listed: " + secrets.without_cut_ends(why));
  }
  secrets.hide(reply->value);
  take(call, mcp_tools(connector, reply->value),
       reply->warning.empty() ? diagnostics{} : diagnostics{{"", reply->warning}});
}

} // namespace

void get_tools(api_call& call) {
  list_connector_tools(call, call.home(), call.names.front(), reply_with_tools);
}

void list_connector_tools(api_call& call, const std::shared_ptr<const workspace_view>& workspace,
                          const std::string& name, tool_taker take) {
  const auto* found = workspace->find(resource_kind::connector, name);
  if (found == nullptr)
    refuse_unknown("connector", name);
  if (!found->fault.empty())
    refuse(409, no_longer_valid("This connector", found->fault));
  const auto* connector = &*found->connector;
  if (!connector->is_mcp)
    return take(call, http_tools(*connector), {});
  const auto lacks = unmet(*workspace, found->references, true);
  auto endpoint = lacks.empty() ? endpoint_of(*workspace, *found) : fault{lacks.front().message};
  if (!endpoint)
    refuse(409, "The MCP server cannot be asked: " + endpoint.error().message);
  mcp_request request{*std::move(endpoint)};
  const auto room = call.core().node().calls().claim({workspace->id}, needs_of(request));
  if (!room)
    refuse(429, "This workspace has its share of the server's calls in use. Try again shortly.");
  call.core().execute(
      gate::issue(gate::clear_question(), no_money(), std::move(request), patience),
      [call, workspace, connector, room, take = std::move(take)](call_outcome outcome) {
        call.later([workspace, connector, take, outcome = std::move(outcome)](api_call& again) {
          take_listing(again, *workspace, *connector, unspooled(outcome), take);
        });
      });
}

} // namespace reeve::api
