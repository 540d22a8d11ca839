#include "runtime/definition/sections.hpp"
#include "runtime/definition/source_text.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve {
namespace {

using namespace reading;

constexpr std::array<std::string_view, 6> type_names{"string",  "number", "integer",
                                                     "boolean", "object", "array"};

bool has_type(const json::value& value, std::string_view type) {
  if (type == "string")
    return is_text(value);
  if (type == "number")
    return is_number(value);
  if (type == "integer")
    return is_integer(value);
  if (type == "boolean")
    return value.is_bool();
  if (type == "object")
    return value.is_object();
  return type != "array" || value.is_array();
}

std::string type_fault(const input_rule& rule, const json::value& value) {
  return fmt::format("the input {} must be of type {}, but this is {}", quote(rule.name), rule.type,
                     describe_type(value));
}

input_rule read_input(std::string_view name, const field& source) {
  object_reader keys{source};
  input_rule rule{.name = std::string{name}};
  if (const auto type = keys.get("type").choice(type_names))
    rule.type = type_names.at(*type);
  rule.required = keys.get("required").flag().value_or(false);
  rule.description = keys.get("description").text().value_or("");
  if (const auto fallback = keys.get_even_null("default")) {
    if (rule.type == "string")
      fallback.take_as_written();
    fallback.refuse_codes();
    rule.fallback.emplace(fallback.value());
    if (!fallback.value().is_null() && !has_type(fallback.value(), rule.type))
      fallback.refuse(type_fault(rule, fallback.value()));
  }
  keys.finish();
  return rule;
}

/// Why the body breaks the rule; empty if it does not.
std::string apply_input(const input_rule& rule, json::object& body) {
  const auto* given = body.if_contains(rule.name);
  if (given != nullptr && !given->is_null())
    return has_type(*given, rule.type) ? "" : type_fault(rule, *given);
  if (rule.fallback)
    body[rule.name] = *rule.fallback;
  else if (rule.required)
    return fmt::format("the input {} is required", quote(rule.name));
  return {};
}

} // namespace

std::vector<input_rule> reading::read_inputs(const field& source) {
  std::vector<input_rule> rules;
  for (const auto& [name, input] : source.members())
    rules.push_back(read_input(name, input));
  return rules;
}

json::object describe_inputs(const std::vector<input_rule>& inputs) {
  json::object described;
  for (const auto& rule : inputs) {
    auto& own = described[rule.name].emplace_object();
    if (!rule.type.empty())
      own["type"] = rule.type;
    own["required"] = rule.required && !rule.fallback;
    if (rule.fallback)
      own["default"] = *rule.fallback;
    if (!rule.description.empty())
      own["description"] = rule.description;
  }
  return described;
}

result<json::value, diagnostics> apply_inputs(const std::vector<input_rule>& inputs,
                                              json::value body) {
  if (inputs.empty())
    return body;
  if (body.is_null())
    body.emplace_object();
  if (!body.is_object())
    return diagnostics{{"", fmt::format("the body must be a JSON object of inputs, but this is {}",
                                        describe_type(body))}};
  diagnostics faults;
  for (const auto& rule : inputs) {
    if (auto message = apply_input(rule, body.get_object()); !message.empty()) {
      faults.push_back({"", std::move(message)});
      append_key(faults.back().path, rule.name);
    }
  }
  if (!faults.empty())
    return faults;
  return body;
}

} // namespace reeve
