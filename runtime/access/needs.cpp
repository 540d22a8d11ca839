#include "runtime/access/needs.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/expression/literals.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/policy/autonomy.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

std::string no_resource(resource_kind kind, std::string_view name) {
  if (kind == resource_kind::secret)
    return fmt::format("there is no secret {0}; add it with `reeve secret set {0}`", name);
  if (kind == resource_kind::variable)
    return fmt::format(
        "there is no variable {0}; an admin can add it with `reeve variable set {0} VALUE`", name);
  return fmt::format("there is no {0} \"{1}\"; add it with `reeve apply -f FILE`, where FILE has "
                     "`kind: {0}` and `name: {1}`",
                     name_of(kind), name);
}

resource_kind kind_of(const reference& wanted) {
  if (wanted.what == reference::kind::connector)
    return resource_kind::connector;
  if (wanted.what == reference::kind::variable)
    return resource_kind::variable;
  return wanted.what == reference::kind::model ? resource_kind::model : resource_kind::secret;
}

/// An MCP server's tools are known only once it is asked.
bool lacks_tool(const connector_definition& connector, std::string_view tool) {
  return !tool.empty() && !connector.is_mcp && connector.find_tool(tool) == nullptr;
}

std::optional<std::string> lack_of(const workspace_view& workspace, const reference& wanted,
                                   bool by_admin) {
  const auto* found = workspace.find(kind_of(wanted), wanted.name);
  if (found == nullptr)
    return no_resource(kind_of(wanted), wanted.name);
  if (!found->fault.empty())
    return no_longer_valid(fmt::format("the {} \"{}\"", name_of(kind_of(wanted)), wanted.name),
                           found->fault);
  if (wanted.by_step && !by_admin && !found->shared)
    return fmt::format("a step may use the secret {0} only if an admin saves this automation, or "
                       "shares the secret with `reeve secret set {0} --shared`",
                       wanted.name);
  if (found->connector && lacks_tool(*found->connector, wanted.tool))
    return fmt::format("the connector \"{0}\" has no tool \"{1}\"; `reeve tools {0}` lists them",
                       wanted.name, wanted.tool);
  for (const auto& inner : found->references)
    if (auto lack = lack_of(workspace, inner, true))
      return lack;
  return std::nullopt;
}

std::optional<std::string> doubt_about_tool(const connector_definition& connector,
                                            const std::string& tool) {
  if (lacks_tool(connector, tool))
    return fmt::format("this matches nothing: \"{}\" has no tool \"{}\"", connector.name, tool);
  const auto* named = connector.find_tool(tool);
  if (named == nullptr)
    return fmt::format("this covers one tool only, and the server's other tools may do the same; "
                       "`connector: {}` covers them all",
                       connector.name);
  std::string others;
  for (const auto& other : connector.tools)
    if (other.classed_as == named->classed_as && other.name != tool)
      others.append(others.empty() ? "" : ", ").append(other.name);
  if (others.empty())
    return std::nullopt;
  return fmt::format("this covers one tool only, but \"{0}\" has other {1} tools ({2}); "
                     "`connector: {0}` covers them all",
                     connector.name, name_of(named->classed_as), others);
}

std::optional<std::string> doubt_about(const workspace_view& workspace,
                                       const guardrail_scope& scope) {
  // An agent calls other automations as the tools of `automation`.
  if (scope.connector == "automation" || scope.connector == sandbox_name ||
      scope.category == sandbox_name || scope.connector == library_connector)
    return std::nullopt;
  if (!scope.category.empty()) {
    if (!workspace.connectors().in_category(scope.category).empty())
      return std::nullopt;
    return fmt::format("this matches nothing: no connector has the category \"{}\"",
                       scope.category);
  }
  if (scope.connector.empty())
    return std::nullopt;
  const auto* found = workspace.find(resource_kind::connector, scope.connector);
  if (found == nullptr)
    return fmt::format("this matches nothing: there is no connector \"{}\"", scope.connector);
  return scope.tool.empty() ? std::nullopt : doubt_about_tool(*found->connector, scope.tool);
}

std::optional<std::string> doubt_about(const workspace_view& workspace, const filter& match) {
  for (const auto& name : texts_compared_with(match, "connector"))
    if (name != sandbox_name && name != library_connector &&
        workspace.find(resource_kind::connector, name) == nullptr)
      return fmt::format("there is no connector \"{}\"", name);
  std::vector<std::string_view> tools;
  for (const auto* one : workspace.all(resource_kind::connector))
    for (const auto& tool : one->connector->tools)
      tools.push_back(tool.name);
  // The sandbox and MCP servers have other tools, so only a likely misspelling gets a warning.
  for (const auto& name : texts_compared_with(match, "tool"))
    if (const auto meant = closest_word(name, tools); meant && !std::ranges::count(tools, name))
      return fmt::format("no connector lists a tool \"{}\"; did you mean `{}`?", name, *meant);
  return std::nullopt;
}

bool is_member(const workspace_view& workspace, std::string_view email) {
  return std::ranges::any_of(workspace.members, [&](const auto& entry) {
    return equals_ignoring_case(entry.second->email, email);
  });
}

void doubt_approvers(const workspace_view& workspace, const std::vector<std::string>& approvers,
                     const std::string& path, diagnostics& doubts) {
  for (const auto& approver : approvers)
    if (!approver.starts_with("role:") && !is_member(workspace, approver))
      doubts.push_back({path, fmt::format("{} is not a member, and so cannot decide", approver)});
}

/// Warns of each level that the workspace's floor overrules.
void doubt_autonomy(const autonomy_rules& floor, const autonomy_rules& rules, diagnostics& doubts) {
  for (std::size_t index = 0; index < rules.levels.size(); ++index)
    if (const auto own = rules.levels.at(index), least = floor.levels.at(index);
        own && least && own < least)
      doubts.push_back({fmt::format("autonomy.{}", action_class_names.at(index)),
                        fmt::format("this has no effect, since the workspace's `autonomy` holds "
                                    "this class to {}",
                                    name_of(*least))});
}

} // namespace

diagnostics unmet(const workspace_view& workspace, std::span<const reference> wanted,
                  bool by_admin) {
  diagnostics missing;
  for (const auto& one : wanted)
    if (auto lack = lack_of(workspace, one, by_admin))
      missing.push_back({one.path, *std::move(lack)});
  return missing;
}

diagnostics doubts_about(const workspace_view& workspace, const std::vector<guardrail>& rules,
                         std::string_view judge_model) {
  diagnostics doubts;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    if (auto doubt = doubt_about(workspace, rules[index].scope))
      doubts.push_back({fmt::format("guardrails[{}].scope", index), *std::move(doubt)});
    if (const auto& match = rules[index].match)
      if (auto doubt = doubt_about(workspace, *match))
        doubts.push_back({fmt::format("guardrails[{}].match", index), *std::move(doubt)});
    const reference judge{reference::kind::model, std::string{judge_model}};
    if (const auto lack = rules[index].judged ? lack_of(workspace, judge, true) : std::nullopt)
      doubts.push_back({fmt::format("guardrails[{}]", index),
                        "without `match` a model judges this rule, and until then it blocks its "
                        "whole scope: " +
                            *lack});
  }
  return doubts;
}

diagnostics doubts_about(const workspace_view& workspace, const workspace_settings& settings) {
  auto doubts = doubts_about(workspace, settings.guardrails, settings.judge_model);
  for (std::size_t index = 0; index < settings.approvers.size(); ++index)
    doubt_approvers(workspace, settings.approvers.at(index),
                    fmt::format("approvers.{}", action_class_names.at(index)), doubts);
  return doubts;
}

diagnostics doubts_about(const workspace_view& workspace, const automation_definition& automation) {
  auto doubts = doubts_about(workspace, automation.guardrails, workspace.settings.judge_model);
  for_each_step(automation.steps, [&](const step& one, const std::string& path) {
    if (one.approval)
      doubt_approvers(workspace, one.approval->approvers, path + ".approval.approvers", doubts);
  });
  doubt_autonomy(workspace.settings.autonomy, automation.autonomy, doubts);
  if (const auto* hook = std::get_if<webhook_stimulus>(&automation.stimulus)) {
    const auto* source = workspace.find(resource_kind::connector, hook->connector);
    if (source != nullptr && !source->connector->signing_secret.given())
      doubts.push_back(
          {"stimulus.connector",
           fmt::format("\"{}\" takes no events until it has a `signing_secret`", hook->connector)});
  }
  if (const auto& repo = automation.sandbox.repo) {
    const auto* host = workspace.find(resource_kind::connector, repo->connector);
    if (host != nullptr && !host->connector->capabilities.git_host)
      doubts.push_back(
          {"sandbox.repo.connector",
           fmt::format("a clone needs a connector of type github, and \"{}\" is not one",
                       repo->connector)});
  }
  return doubts;
}

} // namespace reeve
