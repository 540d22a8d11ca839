#include "runtime/policy/guardrails.hpp"

#include "runtime/expression/loose_match.hpp"

#include <algorithm>

namespace reeve {
namespace {

json::value text_or_null(const std::string& text) {
  return text.empty() ? json::value{} : json::value(text);
}

/// Lends the arguments, which may be large, to each name and class in turn.
class action_scope final : public scope {
public:
  action_scope(const action_name& name, action_class harm, const json::value& args)
      : labels_(describe_action(name, harm, nullptr)), args_(&args) {}

  [[nodiscard]] anchor anchor_of(const path& wanted) const override {
    return wanted.name_at(0) == "args" ? anchor{args_, 1} : anchor{&labels_, 0};
  }

private:
  json::value labels_;
  const json::value* args_;
};

} // namespace

bool covers(const guardrail_scope& scope, const action_name& name) {
  return (scope.category.empty() || scope.category == name.category) &&
         (scope.connector.empty() || scope.connector == name.connector) &&
         (scope.tool.empty() || scope.tool == name.tool);
}

json::value describe_action(const action_name& name, action_class harm, const json::value& args) {
  return json::object{{"connector", text_or_null(name.connector)},
                      {"tool", text_or_null(name.tool)},
                      {"class", name_of(harm)},
                      {"args", args}};
}

bool blocks(const guardrail& rule, const action_facts& action) {
  return std::any_of(action.names.begin(), action.names.end(), [&](const action_name& name) {
    const auto matches = [&](const json::value& args) {
      return matches_loosely(*rule.match, action_scope{name, action.harm, args}) ||
             matches_loosely(*rule.match, action_scope{name, action.natural_harm, args});
    };
    return covers(rule.scope, name) &&
           (!rule.match || matches(action.args) ||
            std::any_of(action.other_readings.begin(), action.other_readings.end(), matches));
  });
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
