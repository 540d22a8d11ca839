#include "runtime/steps/shared/sandbox_plans.hpp"

#include "runtime/agent/conversation.hpp"
#include "runtime/agent/offers.hpp"
#include "runtime/base/file_value.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/controls.hpp"
#include "runtime/run/resources.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/shared/carried_files.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace reeve {
namespace {

const sandbox_rule& rule_of(run_state& run) {
  return run.version().definition.sandbox;
}

/// The connectors that a rule could name, or that could be closed to commands without one.
connector_index::list perhaps_closed(const workspace_view& workspace,
                                     const std::vector<owned_rule>& rules) {
  auto found = workspace.connectors().risky();
  for (const auto& owned : rules) {
    const auto& scope = owned.rule->scope;
    if (!scope.connector.empty()) {
      if (const auto* named = workspace.find(resource_kind::connector, scope.connector))
        found.push_back(named);
    } else if (!scope.category.empty()) {
      const auto named = workspace.connectors().in_category(scope.category);
      found.insert(found.end(), named.begin(), named.end());
    } else if (names_connector(*owned.rule, {})) {
      return workspace.all(resource_kind::connector);
    }
  }
  connector_index::sort(found);
  return found;
}

std::vector<std::string> closed_urls(run_state& run) {
  std::vector<std::string> urls;
  const auto rules = guardrails_of(run);
  for (const auto* entry : perhaps_closed(run.workspace, rules)) {
    const auto& connector = *entry->connector;
    const auto names_it = [&](const owned_rule& owned) {
      return names_connector(*owned.rule, {connector.name, connector.category});
    };
    if (std::any_of(rules.begin(), rules.end(), names_it)) {
      for (const auto& url : {connector.base_url, connector.git_url})
        if (!url.empty())
          urls.push_back(url);
    } else if (!connector.base_url.empty() && is_closed_to_commands(run.workspace, *entry)) {
      urls.push_back(connector.base_url);
    }
  }
  return urls;
}

result<std::string> repository_name(const active_step& step, const repository_rule& rule) {
  static const RE2 owner_and_name{R"(\w[\w.-]*/\.?[\w-][\w.-]*)"};
  auto name = rule.name.render_text(step.data());
  if (name && !RE2::FullMatch(*name, owner_and_name))
    return fault{fmt::format("sandbox.repo.name must be owner/repository, but it is \"{}\"",
                             shorten(*name, 100))};
  return name;
}

/// False if the step has failed.
bool add_repository(const active_step& step, const repository_rule& rule, action& planned) {
  auto& run = step.run;
  const auto* entry = need(step, resource_kind::connector, rule.connector);
  if (entry == nullptr)
    return false;
  const auto& connector = *entry->connector;
  if (connector.git_url.empty()) {
    step_failed(step, error_cause::not_configured,
                fmt::format("sandbox.repo needs a connector of type github, and \"{}\" is none",
                            connector.name));
    return false;
  }
  const auto name = repository_name(step, rule);
  const auto ref = rule.ref.render_text(step.data());
  if (!succeeded(step, name) || !succeeded(step, ref))
    return false;
  auto& repo = std::get<sandbox_request>(planned.request)
                   .repo.emplace(repository{fmt::format("{}/{}.git", connector.git_url, *name),
                                            *ref, run.workspace.resolve(connector.token).value(),
                                            entry->is_trusted()});
  if (const auto* creator = run.creator();
      creator != nullptr && creator->commit_credit && run.workspace.settings.commit_credit) {
    repo.credited_name = creator->name;
    repo.credited_email = creator->email;
  }
  // A directory that earlier runs of the thread left may hold no clone yet.
  if (const auto& seat = run.record.thread; !run.record.sandbox_of || (seat && seat->continues)) {
    const auto parts = split(*name, '/');
    planned.prelude = {.names = {{connector.name, connector.category, "clone"}},
                       .args =
                           json::object{{"owner", parts[0]}, {"repo", parts[1]}, {"ref", *ref}}};
  }
  return true;
}

/// Gives `planned` a request that has all but its command.
std::optional<action> in_sandbox(const active_step& step, action planned) {
  auto& run = step.run;
  const auto& rule = rule_of(run);
  planned.request = sandbox_request{.directory = to_string(run.record.directory()),
                                    .library = to_string(run.record.workspace),
                                    .library_mode = rule.library,
                                    .network = rule.network,
                                    .closed_urls = closed_urls(run)};
  if (rule.repo && !add_repository(step, *rule.repo, planned))
    return std::nullopt;
  return planned;
}

} // namespace

std::optional<action> plan_command(const active_step& step, std::string_view type,
                                   const std::string& tool, json::value arguments) {
  const auto classed_as = rule_of(step.run).library == library_access::read_write
                              ? action_class::write
                              : action_class::sandbox;
  const std::string name{sandbox_name};
  action planned{.facts = {{{name, name, tool}}, classed_as, classed_as, std::move(arguments)}};
  planned.shown = {{"type", type},
                   {"class", name_of(classed_as)},
                   {"connector", name},
                   {"tool", tool},
                   {"args", planned.facts.args}};
  return in_sandbox(step, std::move(planned));
}

std::optional<action> plan_sandbox_tool(const active_step& step, const std::string& tool,
                                        const json::value& arguments) {
  auto planned = plan_command(step, "action", tool, arguments);
  if (!planned)
    return std::nullopt;
  auto request =
      with_sandbox_tool(std::get<sandbox_request>(std::move(planned->request)), tool, arguments);
  if (!succeeded(step, request))
    return std::nullopt;
  if (const auto* content = member(arguments, "content");
      tool == "write_file" && content != nullptr && is_file(*content)) {
    auto file = file_to_send(step, *content, "the argument `content`");
    if (!succeeded(step, file))
      return std::nullopt;
    request->input_file = std::move(file->contents);
  }
  planned->request = *std::move(request);
  return planned;
}

bool pushes_commits(run_state& run, std::string_view connector, std::string_view tool) {
  const auto& repo = rule_of(run).repo;
  return repo && repo->connector == connector && tool == "open_pull_request";
}

std::optional<action> with_push(const active_step& step, action opening) {
  if (!step.run.record.sandbox_of)
    return opening;
  const auto& arguments = opening.facts.args;
  const auto wanted =
      fmt::format("{}/{}", text_member(arguments, "owner"), text_member(arguments, "repo"));
  const std::string branch{text_member(arguments, "head")};
  const auto name = repository_name(step, *rule_of(step.run).repo);
  if (!succeeded(step, name))
    return std::nullopt;
  if (!equals_ignoring_case(*name, wanted))
    return opening;
  if (branch.empty() || branch == text_member(arguments, "base")) {
    step_failed(step, error_cause::step_error,
                "`head` must name a new branch, to which the sandbox's commits are pushed");
    return std::nullopt;
  }
  opening.shown["pushes_to"] = branch;
  if (step.progress().pushed)
    return opening;
  auto pushing = in_sandbox(step, std::move(opening));
  if (pushing) {
    std::get<sandbox_request>(pushing->request).push_to = branch;
    pushing->idempotent = true;
    pushing->cost = 0;
  }
  return pushing;
}

std::string describe_sandbox(const active_step& step) {
  const auto& rule = rule_of(step.run);
  auto text = rule.network.empty() ? std::string{"\nThe sandbox has no network."}
                                   : fmt::format("\nThe sandbox reaches only these web hosts: {}.",
                                                 fmt::join(rule.network, ", "));
  if (rule.library != library_access::none)
    text += " The workspace's files are in /library.";
  if (const auto name = rule.repo ? repository_name(step, *rule.repo) : fault{})
    text += fmt::format(
        " Its working directory is a git clone of {}. Commit your changes there. You cannot push: "
        "open_pull_request pushes your commits to the new branch that you give as `head`.",
        fence(*name));
  return text;
}

} // namespace reeve
