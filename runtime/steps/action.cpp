#include "runtime/steps/action.hpp"

#include "runtime/base/text.hpp"
#include "runtime/connectors/requests.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/formats/schema.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/resources.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/tool_listings.hpp"
#include "runtime/steps/shared/redirects.hpp"
#include "runtime/steps/shared/results.hpp"
#include "runtime/steps/shared/tool_plans.hpp"

namespace reeve {
namespace {

value_template read_arguments(const reading::field& source, const reading::visibility& sees) {
  if (!source)
    return *value_template::parse(json::object{});
  auto& given = source.value();
  if (is_text(given))
    given = std::string{trim(given.get_string())};
  if (!given.is_object() && !(is_text(given) && given.get_string().starts_with("{{")))
    source.refuse_type("an object of the tool's arguments, or a template that gives one");
  return read_value_template(source, sees);
}

step_kind_ptr read_action(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<action_step>();
  const auto tool = keys.require("tool");
  if (const auto name = tool.text(); name && check_tool_name(tool, *name))
    made->tool = *name;
  made->connector = read_connector_name(keys.require("connector"), made->tool);
  made->arguments = read_arguments(keys.get("with"), at.sees());
  for (const std::string_view key : {"args", "arguments"})
    keys.misplaced(key, "is called `with`");
  finish_kind(keys);
  return made;
}

renderer renderer_of_arguments(const active_step& step, const action_step& own) {
  return [&step, &own](const scope& data) {
    return render_arguments(with_edits(step, own.arguments),
                            find_http_tool(step.run.workspace, own.called_tool(step)), data);
  };
}

/// None if the step has failed, or waits for the connector's tools.
std::optional<action> plan_action(const active_step& step, const action_step& own) {
  auto given = render_for_call(step, renderer_of_arguments(step, own));
  if (!succeeded(step, given) || !check_arguments(step, given->value))
    return std::nullopt;
  auto planned = plan_tool(step, own.connector, own.tool, std::move(given->value));
  if (planned && given->masked)
    planned->show_arguments_as(*std::move(given->masked));
  return planned;
}

/// An MCP server checks its own schema, but only once the approval has been used up.
void check_listed_schema(const active_step& step, const action_step& own, const action& planned) {
  const auto* request = std::get_if<mcp_request>(&planned.request);
  if (request == nullptr)
    return;
  const auto& connector = *step.run.workspace.find(resource_kind::connector, own.connector);
  const auto written = parse_json(tool_of(step, connector, own.tool).value().schema);
  const auto schema = written ? json_schema::parse(*written) : written.error();
  if (const auto wrong = schema ? schema->mismatch(request->arguments) : std::nullopt)
    step_failed(step, error_cause::step_error,
                "the arguments do not fit the tool's schema" +
                    (planned.facts.masked_args || is_sensitive(step) ? "" : ". " + *wrong));
}

std::string check_changed_call(const active_step& step, const action_step& own, bool is_own) {
  auto planned = plan_action(step, own);
  if (!planned)
    throw unfit_change{
        {"edits", "the connector has been changed meanwhile, so its tools are not known"}};
  check_listed_schema(step, own, *planned);
  return check_revised(step, *std::move(planned), is_own);
}

} // namespace

const step_reader action_reader{
    .key = "action", .read = read_action, .target_keys = {"connector", "tool"}};

step_traits action_step::traits() const {
  return {.makes_calls = true, .takes_edits = true, .takes_idempotency_key = true};
}

std::string action_step::describe(const step& /*spec*/) const {
  return connector + "." + tool;
}

std::vector<named_connector> action_step::connectors() const {
  return {{connector, "action.connector"}};
}

void action_step::begin(const active_step& step) const {
  auto planned = plan_action(step, *this);
  if (!planned)
    return;
  apply_redirect(step, *planned, false);
  act(step, *std::move(planned));
}

revision action_step::revise(const active_step& step, wanted_changes wanted) const {
  return edit_value(step, std::move(wanted), arguments, renderer_of_arguments(step, *this),
                    [&] { return check_changed_call(step, *this, true); });
}

void action_step::check_call(const active_step& step) const {
  check_changed_call(step, *this, false);
}

void action_step::on_result(const active_step& step, const call_outcome& outcome) const {
  receive_result(step, outcome, rules_of_called_tool(step, [&] {
                   return with_edits(step, arguments).render(step.data());
                 }));
}

tool_grant action_step::called_tool(const active_step& /*step*/) const {
  return {connector, tool};
}

std::optional<foreseen_action> action_step::foresee(const active_step& outer,
                                                    const step& /*spec*/) const {
  const auto* entry = need(outer, resource_kind::connector, connector, tool);
  const auto facts = entry != nullptr ? tool_of(outer, *entry, tool) : std::nullopt;
  if (!facts)
    return std::nullopt;
  return foreseen_action{target_of(*entry->connector, *facts), facts->classed_as, facts->cost};
}

result<json::value> action_step::preview(const workspace_view& workspace, const scope& data,
                                         const path_test& is_known) const {
  auto shown = render_arguments(arguments.with_known_holes(data, is_known),
                                find_http_tool(workspace, {connector, tool}), data);
  return shown ? json::value(json::object{{"args", *std::move(shown)}}) : shown;
}

} // namespace reeve
