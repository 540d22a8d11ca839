#include "runtime/policy/gate.hpp"

#include "runtime/base/digest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

bool is_approved(const consent& given) {
  return !given.approved_fingerprint.empty() && given.approved_fingerprint == given.fingerprint;
}

std::optional<gate::consult> open_question(const owned_rule& owned, const action_facts& action,
                                           const consent& given) {
  const auto& rule = *owned.rule;
  constexpr std::size_t digest_bytes = 16;
  for (const auto& name : action.names) {
    if (!covers(rule.scope, name))
      continue;
    auto described = to_json(describe_action(
        name, std::max(action.classed_as, action.natural_class), action.shown_args()));
    auto digest = sha256(sha256(rule.rule) + described).substr(0, digest_bytes);
    if (std::count(given.cleared_rules.begin(), given.cleared_rules.end(), digest) == 0)
      return gate::consult{rule.rule, owned.owner, std::move(described), std::move(digest)};
  }
  return std::nullopt;
}

std::optional<gate::consult> open_question(std::string_view ask_me_before,
                                           const action_facts& action, const consent& given) {
  const guardrail rule{.rule = fmt::format("Do nothing that amounts to this: {}", ask_me_before)};
  auto question = open_question({&rule, "automation"}, action, given);
  if (question)
    question->why_ask = fmt::format("The watcher's `ask_me_before` is \"{}\"", ask_me_before);
  return question;
}

std::optional<std::string> why_rule_blocks(const owned_rule& owned, const action_facts& action) {
  if (owned.rule->judged)
    return std::nullopt;
  if (tests_what_it_may_not(owned, action))
    return why_blocked(
        *owned.rule, {action.names, action.classed_as, action.natural_class, action.shown_args()});
  return why_blocked(*owned.rule, action);
}

} // namespace

bool tests_what_it_may_not(const owned_rule& owned, const action_facts& action) {
  return !owned.may_test_hidden && action.masked_args && tests_arguments(*owned.rule, action);
}

std::variant<gate::clearance, gate::ask> gate::judge(const consent& given) {
  if (!given.needs_approval || is_approved(given))
    return clearance{false};
  return ask{given.approved_fingerprint.empty() ? "" : "The action changed after it was approved."};
}

gate::ruling gate::judge(const controls& in_force, const action_facts& action,
                         const consent& given) {
  const bool is_read = std::max(action.classed_as, action.natural_class) == action_class::read;
  if (in_force.only_reads && !is_read)
    return deny{"a check only reads; to have something done, decide `act` or `ask`"};
  // The exact rules go first, since a judge costs money.
  for (const auto& owned : in_force.guardrails)
    if (auto why = why_rule_blocks(owned, action))
      return block{owned.rule->rule, owned.owner, *std::move(why)};
  for (const auto& owned : in_force.guardrails)
    if (auto question = owned.rule->judged ? open_question(owned, action, given) : std::nullopt)
      return *std::move(question);
  if (in_force.level == autonomy_level::deny && !in_force.why_ask.empty())
    return deny{in_force.why_ask};
  if (in_force.level == autonomy_level::deny)
    return deny{fmt::format("autonomy.{} is deny; set it to ask or auto to allow this",
                            name_of(action.classed_as))};
  for (const auto& owned : in_force.guardrails)
    if (tests_what_it_may_not(owned, action) && !is_approved(given))
      return ask{fmt::format(
          "The guardrail \"{}\" is {}, and since a member saved "
          "{} version it may not test this action's hidden values. Approve only if the action "
          "keeps to it.",
          owned.rule->rule, owned.owner == "automation" ? "newer than this run" : "a caller's",
          owned.owner == "automation" ? "today's" : "that")};
  if (auto verdict = judge(given); std::holds_alternative<ask>(verdict))
    return std::get<ask>(std::move(verdict));
  if (in_force.level != autonomy_level::automatic && !given.covered && !is_approved(given))
    return ask{given.approved_fingerprint.empty() ? in_force.why_ask
                                                  : "The action changed after it was approved."};
  if (!in_force.ask_me_before.empty() && action.classed_as != action_class::read &&
      !given.covered && !is_approved(given))
    if (auto question = open_question(in_force.ask_me_before, action, given))
      return *std::move(question);
  return clearance{true};
}

permit gate::issue(clearance cleared, allowance /*paid*/, call request, duration timeout) {
  const auto* mcp = std::get_if<mcp_request>(&request);
  const bool only_asks =
      std::holds_alternative<model_request>(request) || (mcp != nullptr && mcp->tool.empty());
  if (!cleared.acts_ && !only_asks)
    throw std::logic_error{"an action was not put to the rules"};
  return permit{std::move(request), timeout};
}

} // namespace reeve
