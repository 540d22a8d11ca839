#include "runtime/api/definitions.hpp"

#include "runtime/api/checks.hpp"
#include "runtime/api/polls.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/policy/autonomy.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

std::string view_stats(const activity_record& activity, const watcher_record& watcher,
                       instant now) {
  day_tally week;
  for (const auto& day : activity.days) {
    if (day.day < first_tallied_day(now))
      continue;
    week.runs += day.runs;
    week.succeeded += day.succeeded;
    week.failed += day.failed;
  }
  const auto failed_checks = count_in_week(watcher.failed_days, now);
  auto cost = activity.cost;
  add_cost(cost, watcher.cost);
  const auto judged = static_cast<double>(week.succeeded + week.failed + failed_checks);
  return object_writer{}
      .dollars("cost_usd", cost)
      .number("runs", week.runs)
      .raw("success_rate", judged > 0 ? to_json(static_cast<double>(week.succeeded) / judged) : "")
      .number("quiet_checks", count_in_week(watcher.quiet_days, now))
      .number("failed_checks", failed_checks)
      .finish();
}

instant next_run(const activity_record& activity, const watcher_record& watcher) {
  if (activity.watching_since == never)
    return activity.next_tick;
  // A watcher that has not heard of its activation yet is about to check.
  return watcher.activation == activity.watching_since ? watcher.next_check
                                                       : activity.watching_since;
}

std::string without_large_fields(std::string_view resolved) {
  auto whole = stored_json(resolved);
  json::object summary;
  for (auto& entry : whole.as_object())
    if (entry.key() != "steps" && entry.key() != "prompt" && entry.key() != "output")
      summary[entry.key()] = std::move(entry.value());
  return to_json(summary);
}

bool has_agent(const std::vector<step>& steps) {
  return first_step_where(steps, [](const step& one) {
           return one.kind->traits().is_agent || one.kind->traits().serves_agent;
         }) != nullptr;
}

} // namespace

std::string view_automation(row_source& rows, const automation_record& automation,
                            std::string_view fault, instant now, detail wanted) {
  auto saved =
      load_existing<saved_definition>(rows, keys::version(automation.id, automation.version));
  const auto activity =
      load<activity_record>(rows, keys::activity(automation.id)).value_or(activity_record{});
  const auto watcher =
      load<watcher_record>(rows, keys::watcher(automation.id)).value_or(watcher_record{});
  // In a list, each further kind of row costs a round trip.
  const bool may_poll = saved.resolved.find(R"("type":"poll")") != std::string::npos;
  const auto polling =
      (may_poll ? load<poll_record>(rows, keys::poll(automation.id)) : std::nullopt)
          .value_or(poll_record{});
  const auto last_run = activity.last_run
                            ? load<run_record>(rows, keys::run({*activity.last_run, automation.id}))
                            : std::nullopt;
  return object_writer{wanted == detail::whole ? std::move(saved.resolved)
                                               : without_large_fields(saved.resolved)}
      .text("id", to_string(automation.id))
      .number("version", automation.version)
      .text("state", name_of(automation.state))
      .text_or_null("fault", fault)
      .time("next_run_at", fault.empty() ? next_run(activity, watcher) : never)
      .raw("last_run", last_run ? view_run_summary(*last_run) : "")
      .raw("last_check", view_last_check(rows, automation.id, watcher))
      .raw("last_poll", view_last_poll(polling))
      .text("created_by", automation.creator_email)
      .time("created_at", automation.created_at)
      .time("updated_at", saved.saved_at)
      .raw("stats", view_stats(activity, watcher, now))
      .finish();
}

std::string view_version(const saved_definition& saved) {
  return object_writer{}
      .number("version", saved.version)
      .time("created_at", saved.saved_at)
      .text("created_by", saved.saved_by.email)
      .raw("definition", saved.resolved)
      .finish();
}

std::string view_webhook(const automation_record& automation, const node_context& node) {
  const auto endpoint = node.public_url() + "/hooks";
  const auto token = open_sealed(automation.sealed_token, node.sealer());
  // Each use gets an id of its own, or a second try would be taken for a duplicate.
  const auto curl = fmt::format(R"(curl '{}' -H 'Authorization: Bearer {}' )"
                                R"x(-H "X-Event-Id: $(date +%s)-$RANDOM" )x"
                                R"(-H 'Content-Type: application/json' -d '{{"name": "world"}}')",
                                endpoint, token);
  return object_writer{}
      .text("endpoint", endpoint)
      .text("token", token)
      .text("url", endpoint + "/" + open_sealed(automation.sealed_url_secret, node.sealer()))
      .text("curl", curl)
      .finish();
}

std::string view_mcp_endpoint(const automation_record& automation, const node_context& node) {
  const auto endpoint = node.public_url() + "/mcp/" + automation.name;
  const auto token = open_sealed(automation.sealed_token, node.sealer());
  const auto curl = fmt::format(R"(curl '{}' -H 'Authorization: Bearer {}' )"
                                R"(-d '{{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}}')",
                                endpoint, token);
  return object_writer{}
      .text("endpoint", endpoint)
      .text("token", token)
      .text_or_null("url", "")
      .text("curl", curl)
      .finish();
}

std::string view_resource(const resource_record& resource, std::string_view fault,
                          const node_context& node, const member_record& reader) {
  object_writer view{resource.current.resolved};
  if (resource.kind == resource_kind::connector) {
    const bool is_shown =
        reader.role >= member_role::member &&
        member(stored_json(resource.current.resolved), "signing_secret") != nullptr;
    view.text_or_null("events_url", is_shown ? node.public_url() + "/hooks/" +
                                                   events_token(resource, node.sealer())
                                             : "");
  }
  if (resource.kind != resource_kind::secret && resource.kind != resource_kind::variable)
    view.text_or_null("fault", fault);
  return view.number("version", resource.current.version)
      .time("created_at", resource.created_at)
      .time("updated_at", resource.current.saved_at)
      .finish();
}

std::string view_tool(const tool_facts& tool) {
  return object_writer{}
      .text("name", tool.name)
      .text("class", name_of(tool.classed_as))
      .text("description", tool.description)
      .boolean("idempotent", tool.idempotent)
      .dollars("cost_usd", tool.cost)
      .raw("input_schema", tool.schema)
      .finish();
}

std::string view_trust(const trust_record& trust, const automation_version& version,
                       const autonomy_rules& floor) {
  const auto& definition = version.definition;
  const auto& autonomy = definition.autonomy;
  const bool is_tainted = std::holds_alternative<webhook_stimulus>(definition.stimulus) ||
                          definition.autopilot() != nullptr || definition.poll() != nullptr ||
                          definition.mcp() != nullptr;
  const auto level_of = [&](action_class classed_as, bool tainted) {
    return version.fault.empty()
               ? level_in_force(autonomy, version.by_admin, floor, classed_as, tainted)
               : autonomy_level::deny;
  };
  object_writer view;
  for (std::size_t index = 0; index < trust.classes.size(); ++index) {
    const auto classed_as = static_cast<action_class>(index);
    const auto level = level_of(classed_as, false);
    const auto& tally = trust.classes[index];
    object_writer one;
    one.text("level", name_of(level))
        .text_or_null("agent_level",
                      has_agent(definition.steps) ? name_of(level_of(classed_as, is_tainted)) : "")
        .number("approved", tally.approved)
        .number("rejected", tally.rejected)
        .number("blocked", tally.blocked);
    if (classed_as == action_class::write)
      one.number("streak", trust.streak)
          .number("earn_after", autonomy.earn_after)
          .boolean("earned", level == autonomy_level::earn && trust.streak >= autonomy.earn_after);
    view.raw(name_of(classed_as), one.finish());
  }
  return view.finish();
}

std::string view_diagnostics(const diagnostics& found) {
  std::vector<std::string> views;
  for (const auto& [path, message, line] : found)
    views.push_back(object_writer{}
                        .text("path", path)
                        .text("message", message)
                        .raw("line", line > 0 ? std::to_string(line) : "")
                        .finish());
  return json_list(views);
}

std::string with_warnings(std::string view, const diagnostics* warnings) {
  if (warnings == nullptr)
    return view;
  return object_writer{std::move(view)}.raw("warnings", view_diagnostics(*warnings)).finish();
}

} // namespace reeve
