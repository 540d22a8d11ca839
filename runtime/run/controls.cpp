#include "runtime/run/controls.hpp"

#include "runtime/access/admin_rights.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/definition/guardrail.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/policy/autonomy.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/records/trust.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/run/callers.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

bool has_approvers(const workspace_settings& settings, action_class classed_as) {
  return !settings.approvers.at(static_cast<std::size_t>(classed_as)).empty();
}

bool is_controlled(const workspace_settings& settings, action_class classed_as) {
  return floor_for(settings.autonomy, classed_as) != autonomy_level::automatic ||
         has_approvers(settings, classed_as);
}

void hold_to_floor(controls& in_force, const workspace_settings& settings,
                   action_class classed_as) {
  const auto least = floor_for(settings.autonomy, classed_as);
  if (least == autonomy_level::automatic || least < in_force.level)
    return;
  in_force.level = least;
  in_force.why_ask =
      fmt::format("{} workspace's autonomy.{} is {}", least == autonomy_level::deny ? "the" : "The",
                  name_of(classed_as), least == autonomy_level::deny ? "deny" : "ask.");
}

void deny(controls& in_force, std::string why) {
  in_force.level = autonomy_level::deny;
  in_force.why_ask = std::move(why);
}

controls autonomy_under(run_state& state, const automation_version& version,
                        action_class classed_as, bool is_picked_by_agent) {
  const auto& run = state.record;
  const auto& rules = version.definition.autonomy;
  if (needs_admin_rights(rules, classed_as) && !has_admin_rights(state, version))
    return {{},
            autonomy_level::ask,
            fmt::format("autonomy.{} is auto only on a version that an admin saved, and in a "
                        "thread only for an admin's message.",
                        name_of(classed_as))};
  const bool tainted = is_picked_by_agent && run.trigger.is_tainted();
  const auto level = level_for(rules, classed_as, tainted);
  if (level == autonomy_level::earn) {
    const auto trust = load_trust(state.ctx.rows, run.id.automation);
    const auto streak = run.version >= trust.since_version ? trust.streak : 0;
    if (streak >= rules.earn_after)
      return {};
    return {{},
            level,
            fmt::format("autonomy.write is earn, with {} of {} approvals in a row so far.", streak,
                        rules.earn_after)};
  }
  if (level != autonomy_level::ask)
    return {{}, level};
  if (level != level_for(rules, classed_as, false))
    return {
        {},
        level,
        "An agent's writes ask in a run that outside data started, unless autonomy.write is set."};
  return {{}, level, fmt::format("autonomy.{} is ask.", name_of(classed_as))};
}

/// The stricter of the run's own version and today's.
controls own_autonomy(run_state& run, action_class classed_as, bool is_picked_by_agent) {
  auto own = autonomy_under(run, run.version(), classed_as, is_picked_by_agent);
  auto today = autonomy_under(run, run.current_version(), classed_as, is_picked_by_agent);
  return today.level > own.level ? std::move(today) : std::move(own);
}

/// Today's replaces that of the run's own version, unless it is empty.
std::string own_ask_me_before(run_state& run) {
  for (const auto* version : {&run.current_version(), &run.version()})
    if (const auto* watch = version->definition.autopilot();
        run.record.trigger.must_ask_first && watch != nullptr && !watch->ask_me_before.empty())
      return watch->ask_me_before;
  return {};
}

const std::vector<guardrail>& guardrails_of_callers(run_state& run, const lineage_record& lineage) {
  auto& kept = run.memo.callers_guardrails;
  if (kept)
    return *kept;
  std::vector<guardrail> rules;
  for (const auto& written : lineage.guardrails) {
    const document source{.value = stored_json(written), .is_stored = true};
    reading::review found{source};
    auto read = reading::read_guardrails(found.root());
    std::ranges::move(stored_definition(std::move(found).conclude(std::move(read))).definition,
                      std::back_inserter(rules));
  }
  kept = std::make_shared<std::vector<guardrail>>(std::move(rules));
  return *kept;
}

bool is_agents_pick(const active_step& step) {
  return step.at.tool || step.spec.kind->traits().serves_agent;
}

void hold_to_callers(controls& in_force, const active_step& step, action_class classed_as) {
  const auto lineage = lineage_of(step.run);
  const auto& levels = is_agents_pick(step) ? lineage.agent_levels : lineage.levels;
  if (in_force.ask_me_before.empty())
    in_force.ask_me_before = lineage.ask_me_before;
  const auto least = levels.at(static_cast<std::size_t>(classed_as));
  if (least <= in_force.level)
    return;
  in_force.level = least;
  in_force.why_ask = least == autonomy_level::deny
                         ? fmt::format("autonomy.{} is deny in an automation that called this one",
                                       name_of(classed_as))
                         : fmt::format("autonomy.{} asks in an automation that called this one.",
                                       name_of(classed_as));
}

} // namespace

bool has_admin_rights(run_state& run, const automation_version& version) {
  if (!version.by_admin || run.record.id.role() != run_role::reply)
    return version.by_admin;
  const auto said =
      load_existing<chat_line>(run.ctx.rows, keys::part(run.record.id, keys::run_part::message));
  return std::ranges::any_of(run.workspace.members, [&](const auto& entry) {
    return entry.second->is_admin() && entry.second->email == said.author;
  });
}

void add_own_controls(run_state& run, lineage_record& lineage) {
  for (const auto* version : {&run.version(), &run.current_version()}) {
    const auto& written = version->definition.written_guardrails;
    if (written.empty() || std::ranges::count(lineage.guardrails, written) > 0)
      continue;
    lineage.guardrails.push_back(written);
    lineage.by_admins &= version->by_admin;
  }
  for (auto* levels : {&lineage.levels, &lineage.agent_levels}) {
    levels->resize(action_class_names.size());
    for (std::size_t index = 0; index < levels->size(); ++index)
      (*levels)[index] =
          std::max((*levels)[index], own_autonomy(run, static_cast<action_class>(index),
                                                  levels == &lineage.agent_levels)
                                         .level);
  }
  if (auto own = own_ask_me_before(run); !own.empty())
    lineage.ask_me_before = std::move(own);
}

std::vector<owned_rule> guardrails_of(run_state& run) {
  std::vector<owned_rule> rules;
  const auto add = [&](const std::vector<guardrail>& more, std::string_view owner) {
    for (const auto& rule : more)
      rules.push_back({&rule, owner});
  };
  add(run.workspace.settings.guardrails, "workspace");
  const auto& own = run.version().definition.guardrails;
  const auto& today = run.current_version();
  if (&today != &run.version())
    for (const auto& rule : today.definition.guardrails)
      if (std::ranges::find(own, rule) == own.end())
        rules.push_back({&rule, "automation", today.by_admin});
  add(own, "automation");
  if (!run.record.parent)
    return rules;
  const auto lineage = lineage_of(run);
  for (const auto& rule : guardrails_of_callers(run, lineage))
    rules.push_back({&rule, "calling automation", lineage.by_admins || !run.version().by_admin});
  return rules;
}

controls controls_for(const active_step& step, action_class classed_as) {
  auto& run = step.run;
  auto strictest = own_autonomy(run, classed_as, is_agents_pick(step));
  strictest.ask_me_before = own_ask_me_before(run);
  if (run.record.parent)
    hold_to_callers(strictest, step, classed_as);
  const auto& settings = run.workspace.settings;
  hold_to_floor(strictest, settings, classed_as);
  if (!settings.fault.empty())
    deny(strictest, no_longer_valid("a setting of the workspace", settings.fault));
  strictest.guardrails = guardrails_of(run);
  strictest.only_reads = run.record.id.role() == run_role::check;
  return strictest;
}

controls controls_for(const active_step& step, const action_facts& action) {
  const auto& workspace = step.run.workspace;
  auto in_force = controls_for(step, action.classed_as);
  // An admin may still say that a POST only reads.
  if (action.natural_class < action.classed_as || action.natural_class >= action_class::destructive)
    hold_to_floor(in_force, workspace.settings, action.natural_class);
  if (step.run.record.id.role() == run_role::poll &&
      (action.classed_as != action_class::read ||
       action.natural_class >= action_class::destructive))
    deny(in_force, fmt::format("a poll only reads, and this is of class `{}`",
                               name_of(std::max(action.classed_as, action.natural_class))));
  // The tools of a connector that no longer validates are unknown, and so are the class of the
  // request and the rules that apply to it.
  for (const auto& name : action.names)
    if (const auto* entry = name.connector.empty()
                                ? nullptr
                                : workspace.find(resource_kind::connector, name.connector);
        entry != nullptr && !entry->fault.empty())
      deny(in_force,
           no_longer_valid(fmt::format("the connector \"{}\"", name.connector), entry->fault));
  return in_force;
}

bool batch_may_cover(const workspace_settings& settings, action_class foreseen,
                     action_class actual) {
  return actual == foreseen ||
         !(actual > foreseen ? is_controlled(settings, actual) : has_approvers(settings, actual));
}

std::optional<std::string> why_may_not_call(run_state& run, const connector_definition& connector) {
  if (!connector.used_by)
    return std::nullopt;
  // A reply's record names no automation.
  const auto automation = find_automation(run.ctx.rows, run.record.id.automation).value();
  return why_may_not_call(connector, automation.name, has_admin_rights(run, run.version()));
}

bool is_closed_to_commands(const workspace_view& workspace, const resource& connector) {
  const auto is_guarded = [&](action_class classed_as) {
    return classed_as >= action_class::destructive && is_controlled(workspace.settings, classed_as);
  };
  const auto& definition = *connector.connector;
  return !connector.fault.empty() ||
         std::ranges::any_of(definition.tools, is_guarded, &http_tool::classed_as) ||
         std::ranges::any_of(definition.classes, is_guarded,
                             [](const auto& entry) { return entry.second; });
}

} // namespace reeve
