#include "runtime/pages/form_values.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/pages/html.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace reeve::pages {
namespace {

using sent_list = std::vector<const json::value*>;

bool is_free_text(const input_rule& rule) {
  return rule.choices.empty() &&
         (rule.type.empty() || rule.type == "string" || rule.type == "text");
}

bool has_default(const input_rule& rule) {
  return rule.fallback && !rule.fallback->is_null();
}

/// Browsers send each line break as two characters, whatever was typed.
std::string with_plain_line_ends(std::string_view text) {
  static const RE2 line_end{"\r\n"};
  std::string plain{text};
  RE2::GlobalReplace(&plain, line_end, "\n");
  return plain;
}

result<json::value> read_typed_number(std::string_view text) {
  static const RE2 shape{R"((?:\+|(-))?(\d*)(?:([.,])(\d*))?([eE][+-]?\d+)?)"};
  std::string sign;
  std::string whole;
  std::string point;
  std::string fraction;
  std::string exponent;
  if (!RE2::FullMatch({text.data(), text.size()}, shape, &sign, &whole, &point, &fraction,
                      &exponent) ||
      (whole.empty() && fraction.empty()))
    return fault{"Type a number in digits, with no thousands separator, such as 1500 or 19.90."};
  whole.erase(0, whole.find_first_not_of('0'));
  constexpr std::size_t group_digits = 3;
  if (fraction.size() == group_digits && !whole.empty() && exponent.empty() &&
      (point == "," || whole.size() <= group_digits))
    return fault{
        fmt::format("This could mean two amounts. Type {0}{1}{2}, or {0}{1}.{2}0 for a fraction.",
                    sign, whole, fraction)};
  return number_from(sign + (whole.empty() ? "0" : whole) + (fraction.empty() ? "" : ".") +
                     fraction + exponent);
}

result<json::value> read_flag(std::string_view text) {
  const auto word = to_lower(text);
  if (word == "true" || word == "on" || word == "yes" || word == "1")
    return json::value(true);
  if (word == "false" || word == "off" || word == "no" || word == "0")
    return json::value(false);
  return fault{"Answer yes or no."};
}

result<json::value> read_choice(const input_rule& rule, std::string_view text) {
  for (const auto& choice : rule.choices)
    if (to_display(choice) == text)
      return choice;
  return fault{"Choose from the list."};
}

/// `text` is not blank.
result<json::value> read_typed(const input_rule& rule, std::string_view text) {
  if (!rule.choices.empty())
    return read_choice(rule, text);
  if (is_free_text(rule))
    return json::value(with_plain_line_ends(text));
  if (rule.type == "boolean")
    return read_flag(trim(text));
  if (has_default(rule) && is_number(*rule.fallback) && to_display(*rule.fallback) == text)
    return *rule.fallback;
  if (rule.type == "number" || rule.type == "integer")
    return read_typed_number(trim(text));
  if (rule.takes_text())
    return json::value(trim(text));
  auto parsed = parse_json(text);
  if (!parsed)
    return fault{fmt::format("This is {}.", parsed.error().message)};
  return parsed;
}

result<json::value> read_left_empty(const input_rule& rule, bool was_sent) {
  if (control_for(rule) == control::checkbox)
    return json::value(false);
  if (!was_sent && rule.fallback)
    return *rule.fallback;
  if (needs_answer(rule))
    return fault{control_for(rule) == control::file         ? "Choose a file."
                 : control_for(rule) == control::one_choice ? "Choose an answer."
                                                            : "Fill this in."};
  // In other text, null would print as a word. `default: null` asks for it all the same.
  const bool is_empty_text = is_free_text(rule) && (!rule.fallback || has_default(rule));
  return is_empty_text ? json::value("") : json::value{};
}

result<json::value> read_ticked(const input_rule& rule, const sent_list& sent) {
  json::array ticked;
  for (const auto* one : sent) {
    auto choice = read_choice(rule, to_display(*one));
    if (!choice)
      return choice;
    ticked.push_back(*std::move(choice));
  }
  if (ticked.empty() && rule.required)
    return fault{"Choose at least one."};
  return json::value(std::move(ticked));
}

result<json::value> read_upload(const json::value& sent, std::span<const stored_file> uploaded) {
  const auto found = std::ranges::find(uploaded, text_member(sent, "file_id"), &stored_file::id);
  if (found == uploaded.end())
    return fault{"Choose a file."};
  return to_value(*found);
}

result<json::value> read_field(const input_rule& rule, const json::object& fields,
                               std::span<const stored_file> uploaded) {
  const auto sent = sent_as(fields, rule.name);
  if (control_for(rule) == control::many_choices)
    return read_ticked(rule, sent);
  if (sent.size() > 1)
    return fault{"This takes only one answer."};
  if (sent.empty() || (is_text(*sent.front()) && trim(sent.front()->get_string()).empty()))
    return read_left_empty(rule, !sent.empty());
  if (rule.type == "file")
    return read_upload(*sent.front(), uploaded);
  if (!is_text(*sent.front()))
    return fault{"This takes text in UTF-8."};
  auto value = read_typed(rule, sent.front()->get_string());
  if (!value)
    return value;
  if (rule.type == "integer" && !is_integer(*value))
    return fault{"Type a whole number, such as 12."};
  if (const auto why = why_unfit(rule, *value); !why.empty())
    return fault{fmt::format("This {}.", why)};
  return value;
}

void refuse_other_fields(const json::object& fields, sent_values& read) {
  for (const auto& field : fields) {
    if (field.key() == token_field || read.values.contains(field.key()))
      continue;
    read.faults.push_back(
        {{}, fmt::format("This page has no field {}.", reading::quote(field.key()))});
    return;
  }
}

void take_value(sent_values& read, const std::string& name, result<json::value> value) {
  if (!value)
    read.faults.push_back({name, value.error().message});
  read.values[name] = value ? *std::move(value) : json::value{};
}

} // namespace

control control_for(const input_rule& rule) {
  if (!rule.choices.empty())
    return rule.type == "array" ? control::many_choices : control::one_choice;
  // A box that is not ticked cannot tell a no from no answer.
  if (rule.type == "boolean")
    return rule.required && !has_default(rule) ? control::one_choice : control::checkbox;
  if (rule.type == "file")
    return control::file;
  if (rule.type == "object" || rule.type == "array")
    return control::json;
  const bool default_has_lines =
      has_default(rule) && to_display(*rule.fallback).find('\n') != std::string::npos;
  return rule.type == "text" || default_has_lines ? control::lines : control::line;
}

bool needs_answer(const input_rule& rule) {
  const auto shown_as = control_for(rule);
  if (shown_as == control::checkbox)
    return false;
  // Whoever erases a default does not want it, and the steps count on a value.
  return rule.required ||
         (has_default(rule) && !is_free_text(rule) && shown_as != control::many_choices);
}

sent_values read_form(const std::vector<input_rule>& inputs, const json::object& fields,
                      std::span<const stored_file> uploaded) {
  sent_values read;
  for (const auto& rule : inputs)
    take_value(read, rule.name, read_field(rule, fields, uploaded));
  refuse_other_fields(fields, read);
  return read;
}

sent_values read_chat_message(const json::object& fields, std::span<const stored_file> uploaded) {
  sent_values read;
  take_value(read, "text", read_field({.name = "text", .type = "text"}, fields, uploaded));
  json::array files;
  for (const auto* sent : sent_as(fields, "files")) {
    if (auto file = read_upload(*sent, uploaded))
      files.push_back(*std::move(file));
    else if (*sent != json::value(""))
      read.faults.push_back({"files", file.error().message});
  }
  const auto* typed = read.values.at("text").if_string();
  const auto characters = typed != nullptr ? count_characters(*typed) : 0;
  if (characters > limits::message_characters)
    read.faults.push_back({"text", fmt::format("A message may have {} characters, and this has {}.",
                                               limits::message_characters, characters)});
  if (files.size() > limits::files_in_chat_message)
    read.faults.push_back(
        {"files", fmt::format("A message may have {} files.", limits::files_in_chat_message)});
  if (characters == 0 && files.empty())
    read.faults.push_back({"text", "Type a message, or attach a file."});
  read.values["files"] = std::move(files);
  refuse_other_fields(fields, read);
  return read;
}

json::object default_fields(const std::vector<input_rule>& inputs) {
  json::object fields;
  for (const auto& rule : inputs) {
    if (!has_default(rule))
      continue;
    if (control_for(rule) == control::many_choices)
      fields[rule.name] = *rule.fallback;
    else
      fields[rule.name] = to_display(*rule.fallback);
  }
  return fields;
}

std::vector<const json::value*> sent_as(const json::object& fields, std::string_view name) {
  sent_list sent;
  const auto* given = fields.if_contains(name);
  if (given == nullptr)
    return sent;
  if (const auto* several = given->if_array())
    for (const auto& one : *several)
      sent.push_back(&one);
  else
    sent.push_back(given);
  std::erase_if(sent, [](const json::value* one) { return one->is_null(); });
  return sent;
}

} // namespace reeve::pages
