#pragma once

#include "runtime/model/file.hpp"
#include "runtime/model/step.hpp"

#include <span>

/// Turns the fields that a browser sends, which are texts, files and lists of those, into values.
namespace reeve::pages {

enum class control { line, lines, json, checkbox, one_choice, many_choices, file };

control control_for(const input_rule& rule);
/// Whether the field may not be left empty.
bool needs_answer(const input_rule& rule);

struct field_fault {
  std::string name;
  std::string message;
};

struct sent_values {
  json::object values;
  std::vector<field_fault> faults;
};

/// Gives every input a value. Only `uploaded` count as files.
sent_values read_form(const std::vector<input_rule>& inputs, const json::object& fields,
                      std::span<const stored_file> uploaded);
/// Gives `{text, files}`.
sent_values read_chat_message(const json::object& fields, std::span<const stored_file> uploaded);

/// The fields that a form shows at first.
json::object default_fields(const std::vector<input_rule>& inputs);

/// All that was sent under the name, but for a file field in which nothing was chosen.
std::vector<const json::value*> sent_as(const json::object& fields, std::string_view name);

} // namespace reeve::pages
