#pragma once

#include "runtime/definition/document.hpp"
#include "runtime/definition/step_reader.hpp"
#include "runtime/model/automation.hpp"

namespace reeve {

using checked_automation = checked<automation_definition>;

struct automation_rules {
  std::string_view name;   ///< If not empty, the document's `name` must be this, or absent.
  duration min_interval{}; ///< Zero when a stored definition is read back.
};

/// Checks a definition and reports all of its faults at once, in the order of their lines.
result<checked_automation, diagnostics>
read_automation(const document& source, const automation_rules& rules, const step_table& kinds);

/// As they are written in a definition.
json::object describe_inputs(const std::vector<input_rule>& inputs);

/// The JSON Schema of a body that fits them, for a model or another agent.
json::object schema_of_inputs(const std::vector<input_rule>& inputs);

/// What the value would have to be, such as "must be one of: a, b". Empty if it fits the rule.
std::string why_unfit(const input_rule& rule, const json::value& value);

/// Checks the body of an on-demand run against `inputs`, and fills in their defaults.
result<json::value, diagnostics> apply_inputs(const std::vector<input_rule>& inputs,
                                              json::value body);

} // namespace reeve
