#include "runtime/policy/guardrails.hpp"

#include "runtime/expression/literals.hpp"
#include "runtime/expression/loose_match.hpp"
#include "runtime/expression/loose_test.hpp"
#include "runtime/expression/path_steps.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

json::value text_or_null(const std::string& text) {
  return text.empty() ? json::value{} : json::value(text);
}

/// Refers to the arguments, which may be large, so that they are not copied for each name and
/// class.
class action_scope final : public scope {
public:
  action_scope(const action_name& name, action_class classed_as, const json::value& args)
      : labels_(describe_action(name, classed_as, nullptr)), args_(&args) {}

  [[nodiscard]] anchor anchor_of(const path& wanted) const override {
    return wanted.name_at(0) == "args" ? anchor{args_, 1} : anchor{&labels_, 0};
  }

private:
  json::value labels_;
  const json::value* args_;
};

bool has_flat_name(const json::value& args, std::string_view name) {
  const auto flat = fmt::format("{}[", name);
  return args.is_object() && std::ranges::any_of(args.get_object(), [&](const auto& entry) {
           return entry.key().starts_with(flat);
         });
}

/// Tests one rule against one action under one of the action's names.
class trial {
public:
  trial(const guardrail& rule, const filter& match, const action_facts& action,
        const action_name& name)
      : match_(&match), action_(&action), name_(&name),
        // A rule for many tools meets actions that have no such argument at all.
        needs_arguments_(!rule.scope.tool.empty() || action.classed_as == action_class::payment ||
                         action.natural_class == action_class::payment ||
                         std::ranges::count(texts_compared_with(match, "tool"), name.tool) > 0) {}

  [[nodiscard]] std::optional<std::string> objection_to(const json::value& args) const {
    auto why = objection_to(args, action_->classed_as);
    if (!why && action_->natural_class != action_->classed_as)
      why = objection_to(args, action_->natural_class);
    return why;
  }

private:
  [[nodiscard]] std::optional<std::string> objection_to(const json::value& args,
                                                        action_class classed_as) const {
    const auto found =
        match_loosely(*match_, action_scope{*name_, classed_as, args}, [&](const path& wanted) {
          return needs_arguments_ && !is_in_other_spelling(wanted, args);
        });
    if (found.result == truth::no)
      return std::nullopt;
    if (found.result == truth::yes)
      return "its `match` holds";
    return "its `match` cannot be decided: " + describe_doubt(found, args);
  }

  /// A name such as `a[b]` is flat in one reading and nested in another, and missing in neither.
  [[nodiscard]] bool is_in_other_spelling(const path& wanted, const json::value& args) const {
    const auto name = wanted.name_at(1);
    const auto has_it = [&](const json::value& reading) {
      return !has_gap(wanted, action_scope{*name_, action_->classed_as, reading});
    };
    return (name.find('[') != std::string_view::npos || has_flat_name(args, name)) &&
           !has_it(args) &&
           (has_it(action_->args) || std::ranges::any_of(action_->other_readings, has_it));
  }

  /// It names only what people may see of the arguments.
  [[nodiscard]] std::string describe_doubt(const verdict& doubt, const json::value& args) const {
    if (doubt.test == nullptr)
      return "the arguments can be read in too many ways";
    const auto& test = *doubt.test;
    const action_scope shown{*name_, action_->classed_as,
                             action_->masked_args ? action_->shown_args() : args};
    if (doubt.value == nullptr)
      return fmt::format("`{}` needs a value, but {}", test.source,
                         describe_missing(test.subject, shown));
    const auto is_it = [&doubt](const json::value* seen) { return *seen == *doubt.value; };
    const bool is_shown =
        !action_->masked_args || std::ranges::any_of(find_all(test.subject, shown), is_it);
    if (!is_shown)
      return describe_unordered(test, "a hidden value");
    const auto thousands = as_thousands(*doubt.value);
    return describe_unordered(test, preview(*doubt.value)) +
           (thousands ? ", which may also mean " + to_json(*thousands) : "");
  }

  const filter* match_;
  const action_facts* action_;
  const action_name* name_;
  bool needs_arguments_;
};

} // namespace

bool covers(const guardrail_scope& scope, const action_name& name) {
  return (scope.category.empty() || scope.category == name.category) &&
         (scope.connector.empty() || scope.connector == name.connector) &&
         (scope.tool.empty() || scope.tool == name.tool);
}

json::value describe_action(const action_name& name, action_class classed_as,
                            const json::value& args) {
  return json::object{{"connector", text_or_null(name.connector)},
                      {"tool", text_or_null(name.tool)},
                      {"class", name_of(classed_as)},
                      {"args", copy_of(args)}};
}

std::optional<std::string> why_blocked(const guardrail& rule, const action_facts& action) {
  for (const auto& name : action.names) {
    if (!covers(rule.scope, name))
      continue;
    if (!rule.match)
      return "its `match` holds";
    const trial held{rule, *rule.match, action, name};
    if (auto why = held.objection_to(action.args))
      return why;
    for (const auto& reading : action.other_readings)
      if (auto why = held.objection_to(reading))
        return why;
  }
  return std::nullopt;
}

bool tests_arguments(const guardrail& rule, const action_facts& action) {
  const auto is_covered = [&rule](const action_name& name) { return covers(rule.scope, name); };
  const auto is_argument = [](const path& tested) { return tested.name_at(0) == "args"; };
  return rule.match && std::ranges::any_of(action.names, is_covered) &&
         std::ranges::any_of(rule.match->paths(), is_argument);
}

bool names_connector(const guardrail& rule, const action_name& connector) {
  const auto& scope = rule.scope;
  if (!scope.category.empty() || !scope.connector.empty())
    return covers({scope.category, scope.connector, {}}, connector);
  // A `match` that tests the connector or the tool could mean any of them.
  const auto paths = rule.match ? rule.match->paths() : std::vector<path>{};
  return std::any_of(paths.begin(), paths.end(), [](const path& tested) {
    return tested.name_at(0) == "connector" || tested.name_at(0) == "tool";
  });
}

} // namespace reeve
