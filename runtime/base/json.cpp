#include "runtime/base/json.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace reeve {
namespace {

constexpr std::uint64_t work_for_value = 20;

bool is_plain(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return byte >= 0x20 && byte < 0x80 && character != '"' && character != '\\';
}

/// Whether all eight bytes are `is_plain`. A byte that is not leaves a high bit set in one term.
bool is_plain_word(const char* bytes) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const auto below_space = word - ones * 0x20;
  const auto quote = (word ^ (ones * '"')) - ones;
  const auto backslash = (word ^ (ones * '\\')) - ones;
  return ((word | below_space | quote | backslash) & (ones * 0x80)) == 0;
}

std::size_t plain_length(std::string_view text) {
  std::size_t length = 0;
  while (length + 8 <= text.size() && is_plain_word(text.data() + length))
    length += 8;
  while (length < text.size() && is_plain(text[length]))
    ++length;
  return length;
}

void append_escape(std::string& out, char character) {
  constexpr std::string_view special = "\"\\\n\r\t\b\f";
  constexpr std::string_view spelling = "\"\\nrtbf";
  out += '\\';
  if (const auto position = special.find(character); position != std::string_view::npos)
    out += spelling[position];
  else
    out += fmt::format("u{:04x}", static_cast<int>(character));
}

/// Appends the bytes past ASCII that open `text`, and says how many there were.
std::size_t append_non_ascii(std::string& out, std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && static_cast<unsigned char>(text[length]) >= 0x80)
    ++length;
  const auto run = text.substr(0, length);
  if (is_valid_utf8(run))
    out += run;
  else
    out += to_valid_utf8(run);
  return length;
}

void append_array(std::string& out, const json::array& list) {
  out += '[';
  for (const auto& element : list) {
    if (&element != list.begin())
      out += ',';
    append_json(out, element);
  }
  out += ']';
}

void append_object(std::string& out, const json::object& object) {
  out += '{';
  for (const auto& field : object) {
    if (&field != object.begin())
      out += ',';
    append_quoted(out, field.key());
    out += ':';
    append_json(out, field.value());
  }
  out += '}';
}

void append_pretty(std::string& out, const json::value& value, std::size_t depth) {
  const auto break_line = [&out](char after, std::size_t level) {
    out.append({after, '\n'}).append(2 * level, ' ');
  };
  if (const auto* list = value.if_array(); list != nullptr && !list->empty()) {
    for (const auto& element : *list) {
      break_line(&element == list->begin() ? '[' : ',', depth + 1);
      append_pretty(out, element, depth + 1);
    }
    out.append("\n").append(2 * depth, ' ').append("]");
  } else if (const auto* object = value.if_object(); object != nullptr && !object->empty()) {
    for (const auto& field : *object) {
      break_line(&field == object->begin() ? '{' : ',', depth + 1);
      append_quoted(out, field.key());
      out += ": ";
      append_pretty(out, field.value(), depth + 1);
    }
    out.append("\n").append(2 * depth, ' ').append("}");
  } else {
    append_json(out, value);
  }
}

bool same_members(const json::object& left, const json::object& right) {
  return left.size() == right.size() &&
         std::all_of(left.begin(), left.end(), [&right](const auto& field) {
           const auto* other = right.if_contains(field.key());
           return other != nullptr && same_json(field.value(), *other);
         });
}

} // namespace

void append_quoted(std::string& out, std::string_view text) {
  spend_work(text.size());
  out += '"';
  while (true) {
    const auto length = plain_length(text);
    out.append(text.substr(0, length));
    text.remove_prefix(length);
    if (text.empty())
      break;
    if (static_cast<unsigned char>(text.front()) >= 0x80) {
      text.remove_prefix(append_non_ascii(out, text));
    } else {
      append_escape(out, text.front());
      text.remove_prefix(1);
    }
  }
  out += '"';
}

void append_json(std::string& out, const json::value& value) {
  spend_work(work_for_value);
  switch (value.kind()) {
  case json::kind::null:
    out += "null";
    break;
  case json::kind::bool_:
    out += value.get_bool() ? "true" : "false";
    break;
  case json::kind::int64:
  case json::kind::uint64:
  case json::kind::double_:
    append_number(out, value);
    break;
  case json::kind::string:
    if (is_spelt_number(value))
      append_number(out, value);
    else
      append_quoted(out, value.get_string());
    break;
  case json::kind::array:
    append_array(out, value.get_array());
    break;
  case json::kind::object:
    append_object(out, value.get_object());
    break;
  }
}

std::string to_json(const json::value& value) {
  std::string out;
  append_json(out, value);
  return out;
}

std::string to_pretty_json(const json::value& value) {
  std::string out;
  append_pretty(out, value, 0);
  return out;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
std::size_t memory_of(const json::value& value) {
  constexpr std::size_t for_allocation = 24;
  if (const auto* text = value.if_string())
    return text->size() + for_allocation;
  std::size_t bytes = 0;
  if (const auto* list = value.if_array()) {
    spend_work(list->size() * work_for_value);
    bytes = for_allocation + list->size() * sizeof(json::value);
    for (const auto& element : *list)
      bytes += memory_of(element);
  } else if (const auto* object = value.if_object()) {
    spend_work(object->size() * work_for_value);
    bytes = for_allocation + object->size() * (sizeof(json::key_value_pair) + sizeof(void*));
    for (const auto& field : *object)
      bytes += field.key().size() + memory_of(field.value());
  }
  return bytes;
}

json::value copy_of(const json::value& value) {
  const auto bytes = memory_of(value);
  expect_memory(bytes);
  spend_work(bytes / 2);
  return value;
}

bool same_json(const json::value& left, const json::value& right) {
  spend_work(work_for_value);
  if (is_number(left) || is_number(right))
    return std::is_eq(compare_numbers(left, right));
  if (left.is_array() && right.is_array())
    return std::ranges::equal(left.get_array(), right.get_array(), same_json);
  if (left.is_object() && right.is_object())
    return same_members(left.get_object(), right.get_object());
  return left == right;
}

std::string_view describe_type(const json::value& value) {
  if (is_number(value))
    return "a number";
  if (value.is_string())
    return "text";
  if (value.is_array())
    return "a list";
  if (value.is_object())
    return "an object";
  return value.is_bool() ? "true or false" : "null";
}

std::string to_display(const json::value& value) {
  if (is_spelt_number(value))
    return display_number(value);
  return is_text(value) ? std::string{std::string_view{value.get_string()}} : to_json(value);
}

const json::value* member(const json::value& value, std::string_view key) {
  return value.is_object() ? value.get_object().if_contains(key) : nullptr;
}

std::string_view text_member(const json::value& value, std::string_view key) {
  const auto* found = member(value, key);
  return found != nullptr && is_text(*found) ? std::string_view{found->get_string()}
                                             : std::string_view{};
}

std::optional<std::int64_t> integer_member(const json::value& value, std::string_view key) {
  const auto* found = member(value, key);
  return found != nullptr ? to_integer(*found) : std::nullopt;
}

} // namespace reeve
