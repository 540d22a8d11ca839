#include "net/gateway/served_tools.hpp"

#include "net/gateway/served_results.hpp"
#include "net/gateway/tools.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/access/admin_rights.hpp"
#include "runtime/agent/offers.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/webhook/chains.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::api {
namespace {

constexpr std::size_t largest_arguments = 4 * limits::megabyte;
constexpr std::string_view rules_for_calls =
    "A call may wait for a person's approval, or be refused by a guardrail. If it is not done in "
    "time, or you get no answer, call it again with the same arguments: that gives the first "
    "call's "
    "result, and never makes a write twice.";

struct tool_host {
  automation_record automation;
  version_ptr version;
  std::shared_ptr<const workspace_view> workspace;

  [[nodiscard]] const mcp_stimulus& served() const { return *version->definition.mcp(); }
};

/// The tools of some of the grants, as they are gathered one connector at a time.
struct tool_survey {
  tool_host host;
  std::vector<tool_grant> left;
  std::function<void(api_call&, const tool_survey&)> done;
  std::vector<offered_tool> offers;
  std::vector<action_class> classes; ///< Of `offers`.

  /// Takes those of `tools` that the connector's grants name.
  void add(const std::string& connector, const std::vector<tool_facts>& tools) {
    const auto grants = [&](const std::string& tool) {
      return std::ranges::any_of(left, [&](const tool_grant& grant) {
        return grant.connector == connector && (grant.tool.empty() || grant.tool == tool);
      });
    };
    for (const auto& tool : tools) {
      if (!grants(tool.name))
        continue;
      offers.push_back({{{}, tool.description, tool.schema}, connector, tool.name});
      classes.push_back(tool.classed_as);
    }
    for (const auto& grant : left)
      if (grant.connector == connector && !grant.tool.empty() &&
          std::ranges::count(tools, grant.tool, &tool_facts::name) == 0)
        refuse(409, fmt::format("This automation's `tools` name {}, which does not exist.",
                                grant.spelling()));
    std::erase_if(left, [&](const tool_grant& grant) { return grant.connector == connector; });
  }
};

std::vector<tool_facts> automations_as_tools(const api_call& call, const tool_survey& survey) {
  std::vector<tool_facts> tools;
  for (const auto& grant : survey.left) {
    if (grant.connector != automation_tools ||
        std::ranges::count(tools, grant.tool, &tool_facts::name) > 0)
      continue;
    const auto found = find_automation(call.rows(), survey.host.automation.workspace, grant.tool);
    if (!found)
      continue;
    const auto version =
        call.core().node().definitions().get(call.rows(), found->id, found->version);
    const auto& definition = version->definition;
    tools.push_back({grant.tool,
                     definition.description.empty() ? definition.title : definition.description,
                     to_json(schema_of_inputs(definition.inputs))});
  }
  return tools;
}

void go_on_with_survey(api_call& call, const std::shared_ptr<tool_survey>& survey) {
  if (survey->left.empty()) {
    name_offers(survey->offers);
    return survey->done(call, *survey);
  }
  const auto connector = survey->left.front().connector;
  const auto take = [survey, connector](api_call& again, const std::vector<tool_facts>& tools,
                                        const diagnostics& /*warnings*/) {
    survey->add(connector, tools);
    again.later([survey](api_call& next) { go_on_with_survey(next, survey); });
  };
  if (connector == automation_tools)
    return take(call, automations_as_tools(call, *survey), {});
  const auto& host = survey->host;
  const auto* entry = host.workspace->find(resource_kind::connector, connector);
  if (entry == nullptr)
    refuse(409, fmt::format("This automation's `tools` name {}, which does not exist.", connector));
  if (entry->fault.empty())
    if (const auto why =
            why_may_not_call(*entry->connector, host.automation.name, host.version->by_admin))
      refuse(409, "The tools cannot be listed: " + *why);
  list_connector_tools(call, host.workspace, connector, take);
}

json::object describe_served(const offered_tool& tool, action_class classed_as) {
  auto schema = stored_json(tool.offer.schema);
  auto& keywords = schema.is_object() ? schema.get_object() : schema.emplace_object();
  keywords["type"] = "object";
  const bool is_read = classed_as == action_class::read;
  if (auto& properties = keywords["properties"]; !properties.is_object())
    properties.emplace_object();
  if (!is_read)
    keywords["properties"].as_object()[repeat_argument] = json::object{
        {"type", "string"},
        {"description", "Leave this out, unless a result has told you what to put here."}};
  return {{"name", tool.offer.name},
          {"description", tool.offer.description},
          {"inputSchema", std::move(schema)},
          {"annotations", json::object{{"readOnlyHint", is_read}}}};
}

void list_served(api_call& call, const tool_host& host, std::function<void(json::array)> done) {
  const auto describe_all = [done = std::move(done)](api_call& /*call*/,
                                                     const tool_survey& survey) {
    json::array listed;
    for (std::size_t index = 0; index < survey.offers.size(); ++index)
      listed.push_back(describe_served(survey.offers[index], survey.classes[index]));
    done(std::move(listed));
  };
  go_on_with_survey(
      call, std::make_shared<tool_survey>(tool_survey{host, host.served().tools, describe_all}));
}

void await_served(const api_call& call, workspace_id workspace, const served_run& run,
                  instant until, const tool_reply& done) {
  reply_when(call, workspace, run.id, std::max(until - call.core().now(), duration{}),
             [run, done](const api_call& again, bool time_is_up) -> api_call::handler {
               auto found = load<run_record>(again.rows(), keys::run(run.id));
               if (found && !has_ended(found->status) && !time_is_up)
                 return {};
               return [run, done, found = std::move(found)](api_call& same) {
                 done(served_result(same, run, found ? &*found : nullptr));
               };
             });
}

void start_served(const api_call& call, const tool_host& host, take_tool_call asked,
                  const tool_reply& done) {
  const auto then = [call, done, workspace = host.automation.workspace,
                     until = asked.reply_wanted_by](response given) {
    if (given.run)
      await_served(call, workspace, {*given.run, given.code != response_code::accepted}, until,
                   done);
    else if (is_server_error(given.code))
      call.exchange->reply(to_response(std::move(given)));
    else
      done(refused_result("The call was not made: " + given.body));
  };
  call.core().send(
      automation_message{home_of(host.automation.id),
                         std::move(asked),
                         {.reply = then, .depth = depth_of_request(call.incoming().headers)}});
}

void call_served(api_call& call, const tool_host& host, mcp_tool_call asked) {
  if (to_json(asked.arguments).size() > largest_arguments)
    return asked.done(
        refused_result(fmt::format("The call was not made: its arguments are larger than {} MB.",
                                   largest_arguments / limits::megabyte)));
  // Only the connectors that may have the tool are asked, so one that is down holds up no other.
  auto grants = host.served().tools;
  std::erase_if(grants, [&](const tool_grant& grant) {
    return !may_be_offered_as(grant.connector, asked.name);
  });
  const auto until = call.core().now() + host.served().respond_within;
  auto start = [asked = std::move(asked), until](api_call& again,
                                                 const tool_survey& survey) mutable {
    const auto& offers = survey.offers;
    const auto found = std::ranges::find_if(
        offers, [&](const offered_tool& one) { return one.offer.name == asked.name; });
    if (found == offers.end())
      return asked.refuse_name();
    const auto* repeated = asked.arguments.if_contains(repeat_argument);
    const auto repeats = repeated != nullptr ? parse_run_id(to_display(*repeated)) : std::nullopt;
    asked.arguments.stable_erase(repeat_argument);
    const auto classed_as = survey.classes.at(static_cast<std::size_t>(found - offers.begin()));
    start_served(again, survey.host,
                 {.automation = survey.host.automation.id,
                  .tool = tool_grant{found->connector, found->tool}.spelling(),
                  .arguments = std::move(asked.arguments),
                  .is_read = classed_as == action_class::read,
                  .repeats = repeats,
                  .reply_wanted_by = until},
                 asked.done);
  };
  go_on_with_survey(
      call, std::make_shared<tool_survey>(tool_survey{host, std::move(grants), std::move(start)}));
}

} // namespace

void serve_tools_of(api_call& call, const automation_record& automation) {
  auto& node = call.core().node();
  const auto all = node.workspaces();
  const tool_host host{automation,
                       node.definitions().get(call.rows(), automation.id, automation.version),
                       {all, &all->at(automation.workspace)}};
  const auto& definition = host.version->definition;
  if (!host.version->fault.empty())
    refuse(503, no_longer_valid("This automation", host.version->fault));
  if (definition.mcp() == nullptr)
    refuse(404, "This automation serves no tools. Give it `stimulus: {type: mcp, tools: […]}`.");
  serve_mcp(call, {fmt::format("{}{}{}", definition.description,
                               definition.description.empty() ? "" : "\n\n", rules_for_calls),
                   [&host](api_call& same, std::function<void(json::array)> done) {
                     list_served(same, host, std::move(done));
                   },
                   [&host](api_call& same, mcp_tool_call asked) {
                     call_served(same, host, std::move(asked));
                   }});
}

} // namespace reeve::api
