#include "runtime/base/file_value.hpp"
#include "runtime/base/work.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/source_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

namespace reeve {
namespace {

using namespace reading;

constexpr auto type_names = std::to_array<std::string_view>(
    {"string", "text", "email", "date", "number", "integer", "boolean", "file", "object", "array"});
constexpr std::size_t most_choices = 1000;
constexpr std::size_t longest_list_of_choices = 200;

bool has_type(const json::value& value, const input_rule& rule) {
  const auto& type = rule.type;
  if (rule.takes_text())
    return is_text(value);
  if (type == "number")
    return is_number(value);
  if (type == "integer")
    return is_integer(value);
  if (type == "boolean")
    return value.is_bool();
  if (type == "file")
    return is_file(value);
  if (type == "object")
    return value.is_object();
  return type != "array" || value.is_array();
}

/// One bare address, so that it cannot name further recipients in a header.
bool is_one_address(std::string_view text) {
  constexpr std::size_t longest_address = 254;
  static const RE2 address{R"([^\pC\pZ@,;:<>()\[\]\\"]+@[\pL\pM\pN-]+(\.[\pL\pM\pN-]+)+)"};
  return text.size() <= longest_address && RE2::FullMatch({text.data(), text.size()}, address);
}

bool is_calendar_date(std::string_view text) {
  static const RE2 shape{R"((\d{4})-(\d\d)-(\d\d))"};
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  return RE2::FullMatch({text.data(), text.size()}, shape, &year, &month, &day) &&
         (std::chrono::year{year} / std::chrono::month{month} / std::chrono::day{day}).ok();
}

bool is_among_choices(const input_rule& rule, const json::value& value) {
  const auto is_choice = [&rule](const json::value& one) {
    spend_work(rule.choices.size());
    return std::ranges::any_of(rule.choices,
                               [&one](const auto& choice) { return same_json(choice, one); });
  };
  return rule.type == "array" ? std::ranges::all_of(value.get_array(), is_choice)
                              : is_choice(value);
}

std::string list_choices(const input_rule& rule) {
  std::string listed;
  for (const auto& choice : rule.choices)
    listed.append(listed.empty() ? "" : ", ").append(to_display(choice));
  return shorten(listed, longest_list_of_choices);
}

/// Empty if the value fits.
std::string input_fault(const input_rule& rule, const json::value& value) {
  const auto why = why_unfit(rule, value);
  return why.empty() ? why : fmt::format("the input {} {}", quote(rule.name), why);
}

/// A form tells choices apart by their text, and sends that on one line.
json::array read_choices(const field& source, const input_rule& rule) {
  if (!source)
    return {};
  if (rule.type == "boolean" || rule.type == "file" || rule.type == "object") {
    source.refuse(fmt::format("an input of type {} has no `choices`", rule.type));
    return {};
  }
  if (rule.takes_text())
    source.take_as_written();
  source.refuse_codes();
  const auto listed = source.elements();
  if (source.value().is_array() && (listed.empty() || listed.size() > most_choices)) {
    source.refuse(fmt::format("list 1 to {} choices", most_choices));
    return {};
  }
  json::array choices;
  std::set<std::string> texts;
  for (const auto& choice : listed) {
    if (!choice || (!is_text(choice.value()) && !is_number(choice.value()))) {
      choice.refuse("a choice is text or a number; put it in quotes");
      continue;
    }
    const auto text = to_display(choice.value());
    if (trim(text).empty() || text.find_first_of("\r\n") != std::string::npos)
      choice.refuse("a choice is one line that is not blank");
    else if (!texts.insert(text).second)
      choice.refuse(fmt::format("{} is listed twice", quote(text)));
    else if (auto why = input_fault(rule, choice.value()); rule.type != "array" && !why.empty())
      choice.refuse(std::move(why));
    choices.push_back(choice.value());
  }
  return choices;
}

void read_fallback(const field& source, input_rule& rule) {
  if (!source)
    return;
  if (rule.takes_text())
    source.take_as_written();
  source.refuse_codes();
  rule.fallback.emplace(source.value());
  if (source.value().is_null())
    return;
  if (rule.type == "file")
    source.refuse("a run may use only the files that it is given, so a file has no `default`");
  else if (auto why = input_fault(rule, source.value()); !why.empty())
    source.refuse(std::move(why));
}

input_rule read_input(std::string_view name, const field& source) {
  object_reader keys{source};
  input_rule rule{.name = std::string{name}};
  if (const auto type = keys.get("type").choice(type_names))
    rule.type = type_names.at(*type);
  rule.label = keys.get("label").filled_text().value_or("");
  rule.required = keys.get("required").flag().value_or(false);
  rule.description = keys.get("description").text().value_or("");
  rule.choices = read_choices(keys.get("choices"), rule);
  read_fallback(keys.get_even_null("default"), rule);
  keys.finish();
  return rule;
}

json::object schema_of_input(const input_rule& rule) {
  json::object schema;
  if (!rule.type.empty())
    schema["type"] = rule.takes_text() ? "string" : rule.type == "file" ? "object" : rule.type;
  if (rule.type == "email" || rule.type == "date")
    schema["format"] = rule.type;
  if (rule.type == "file") {
    const json::object text{{"type", "string"}};
    schema["properties"] = {{"file_id", text},
                            {"filename", text},
                            {"content_type", text},
                            {"size", {{"type", "integer"}}},
                            {"sha256", text}};
    schema["required"] = json::array{"file_id", "filename", "content_type", "size", "sha256"};
  }
  if (rule.fallback)
    schema["default"] = *rule.fallback;
  if (!rule.label.empty())
    schema["title"] = rule.label;
  if (!rule.description.empty())
    schema["description"] = rule.description;
  // Some providers refuse a list whose elements have no schema.
  auto& element = rule.type == "array" ? schema["items"].emplace_object() : schema;
  if (!rule.choices.empty())
    element["enum"] = rule.choices;
  return schema;
}

/// Why the body breaks the rule; empty if it does not.
std::string apply_input(const input_rule& rule, json::object& body) {
  const auto* given = body.if_contains(rule.name);
  if (given != nullptr && !given->is_null())
    return input_fault(rule, *given);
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
    if (!rule.label.empty())
      own["label"] = rule.label;
    if (!rule.choices.empty())
      own["choices"] = rule.choices;
  }
  return described;
}

json::object schema_of_inputs(const std::vector<input_rule>& inputs) {
  json::object properties;
  json::array required;
  for (const auto& rule : inputs) {
    properties[rule.name] = schema_of_input(rule);
    if (rule.required && !rule.fallback)
      required.emplace_back(rule.name);
  }
  return {{"type", "object"}, {"properties", properties}, {"required", required}};
}

std::string why_unfit(const input_rule& rule, const json::value& value) {
  if (!has_type(value, rule))
    return fmt::format("must be of type {}, but this is {}", rule.type, describe_type(value));
  if (rule.type == "email" && !is_one_address(value.get_string()))
    return "must be one email address, such as name@example.com";
  if (rule.type == "date" && !is_calendar_date(value.get_string()))
    return "must be a date as year, month and day, such as 2027-01-31";
  if (!rule.choices.empty() && !is_among_choices(rule, value))
    return fmt::format("{}: {}", rule.type == "array" ? "may hold only" : "must be one of",
                       list_choices(rule));
  return {};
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
