#include "runtime/access/admin_rights.hpp"

#include "runtime/access/needs.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/policy/autonomy.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve {
namespace {

/// A connector's name, and the path at which the definition has it.
using named_calls = std::map<std::string, std::string>;

named_calls calls_of(const automation_definition& definition) {
  named_calls calls;
  if (const auto* served = definition.mcp())
    for (const auto& grant : served->tools)
      calls.emplace(grant.connector, "stimulus.tools");
  for_each_step(definition.steps, [&calls](const step& one, const std::string& path) {
    for (const auto& named : one.kind->connectors())
      calls.emplace(named.name, fmt::format("{}.{}", path, named.path));
  });
  if (const auto* poll = definition.poll())
    for (const auto& named : poll->steps.front().kind->connectors())
      calls.emplace(named.name, "stimulus." + named.path);
  if (const auto& repo = definition.sandbox.repo)
    calls.emplace(repo->connector, "sandbox.repo.connector");
  if (const auto* watch = definition.autopilot(); watch != nullptr && watch->tools)
    for (const auto& grant : *watch->tools)
      calls.emplace(grant.connector, "stimulus.autopilot.tools");
  return calls;
}

bool lists(const connector_definition& connector, std::string_view automation) {
  return connector.used_by && std::ranges::count(*connector.used_by, automation) > 0;
}

} // namespace

diagnostics loosened_autonomy(const autonomy_rules& rules) {
  diagnostics found;
  for (const auto classed_as : {action_class::destructive, action_class::payment})
    if (needs_admin_rights(rules, classed_as))
      found.push_back({fmt::format("autonomy.{}", name_of(classed_as)),
                       fmt::format("only an admin may put `{}` below `ask`", name_of(classed_as))});
  return found;
}

std::optional<std::string> why_may_not_call(const connector_definition& connector,
                                            std::string_view automation, bool by_admin) {
  if (!connector.used_by || (by_admin && lists(connector, automation)))
    return std::nullopt;
  if (lists(connector, automation))
    return fmt::format("the connector \"{}\" has `used_by`, so it may be called only on a version "
                       "that an admin saved, and in a thread only for an admin's message",
                       connector.name);
  return fmt::format("the connector \"{}\" is only for the automations in its `used_by`{}",
                     connector.name, automation.empty() ? "" : "; an admin can add this one");
}

diagnostics forbidden_calls(const workspace_view& workspace,
                            const automation_definition& definition, std::string_view automation,
                            bool by_admin) {
  diagnostics found;
  if (!workspace.has_used_by)
    return found;
  for (const auto& [name, path] : calls_of(definition))
    if (const auto* entry = workspace.find(resource_kind::connector, name))
      if (auto why = why_may_not_call(*entry->connector, automation, by_admin))
        found.push_back({path, *std::move(why)});
  return found;
}

diagnostics granted_by_admin(const workspace_view& workspace,
                             const automation_definition& definition,
                             std::span<const reference> references) {
  diagnostics found;
  for (const auto& one : references)
    if (const std::span only{&one, 1}; one.by_step && unmet(workspace, only, true).empty())
      std::ranges::move(unmet(workspace, only, false), std::back_inserter(found));
  if (!workspace.has_used_by)
    return found;
  auto calls = calls_of(definition);
  // A watcher that names no tools has every connector.
  if (const auto* watch = definition.autopilot(); watch != nullptr && !watch->tools)
    for (const auto* entry : workspace.all(resource_kind::connector))
      calls.emplace(entry->record.name, "stimulus.autopilot");
  for (const auto& [name, path] : calls)
    if (const auto* entry = workspace.find(resource_kind::connector, name);
        entry != nullptr && lists(*entry->connector, definition.name))
      found.push_back({path, why_may_not_call(*entry->connector, definition.name, false).value()});
  return found;
}

bool same_but_for_labels(json::value one, json::value other) {
  for (auto* definition : {&one, &other})
    for (const auto* label : {"title", "run_title", "description", "enabled"})
      definition->as_object().erase(label);
  return same_json(one, other);
}

} // namespace reeve
