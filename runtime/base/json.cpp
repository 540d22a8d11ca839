#include "runtime/base/json.hpp"

#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

namespace reeve {
namespace {

constexpr char big_integer_mark = '\xFF';

bool is_big_integer(const json::value& value) {
  return value.is_string() && value.get_string().starts_with(big_integer_mark);
}

std::string_view big_digits(const json::value& value) {
  return std::string_view{value.get_string()}.substr(1);
}

template <class Number, class... Format>
void append_number(std::string& out, Number number, Format... format) {
  std::array<char, 48> buffer;
  const auto end = std::to_chars(buffer.begin(), buffer.end(), number, format...).ptr;
  out.append(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
}

void append_double(std::string& out, double number) {
  // The lower bound keeps every amount of money free of an exponent.
  const double size = std::abs(number);
  if (!std::isfinite(number))
    out += "null";
  else if (size >= 1e-9 && size < 1e16)
    append_number(out, number, std::chars_format::fixed);
  else
    append_number(out, number);
}

bool is_plain(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x20 && byte < 0x80 && letter != '"' && letter != '\\';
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

void append_escape(std::string& out, char letter) {
  constexpr std::string_view special = "\"\\\n\r\t\b\f";
  constexpr std::string_view spelling = "\"\\nrtbf";
  out += '\\';
  if (const auto position = special.find(letter); position != std::string_view::npos)
    out += spelling[position];
  else
    out += fmt::format("u{:04x}", static_cast<int>(letter));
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

/// Exact for every number but a big integer.
long double widen(const json::value& number) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (number.is_int64())
    return static_cast<long double>(number.get_int64());
  if (number.is_uint64())
    return static_cast<long double>(number.get_uint64());
  return number.get_double();
}

std::strong_ordering compare_decimals(std::string_view left, std::string_view right) {
  const bool negative = left.starts_with('-');
  if (negative != right.starts_with('-'))
    return negative ? std::strong_ordering::less : std::strong_ordering::greater;
  if (negative)
    std::swap(left, right);
  return left.size() == right.size() ? left <=> right : left.size() <=> right.size();
}

std::partial_ordering compare_big(const json::value& big, const json::value& other) {
  if (is_big_integer(other))
    return compare_decimals(big_digits(big), big_digits(other));
  if (!other.is_double())
    return compare_decimals(big_digits(big), "0");
  if (!std::isfinite(other.get_double()))
    return 0.0 <=> other.get_double();
  // A double near a big integer has no fraction, so rounding cannot change the order.
  return compare_decimals(big_digits(big), fmt::format("{:.0f}", other.get_double()));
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
  switch (value.kind()) {
  case json::kind::null:
    out += "null";
    break;
  case json::kind::bool_:
    out += value.get_bool() ? "true" : "false";
    break;
  case json::kind::int64:
    append_number(out, value.get_int64());
    break;
  case json::kind::uint64:
    append_number(out, value.get_uint64());
    break;
  case json::kind::double_:
    append_double(out, value.get_double());
    break;
  case json::kind::string:
    if (is_big_integer(value))
      out += big_digits(value);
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

json::value big_integer(std::string_view digits) {
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(std::min(digits.find_first_not_of("+-0"), digits.size()));
  if (digits.empty())
    return 0;
  std::string marked{big_integer_mark};
  marked.append(negative ? "-" : "").append(digits);
  const auto fits = [&marked](auto& number) {
    return std::from_chars(marked.data() + 1, marked.data() + marked.size(), number).ec ==
           std::errc{};
  };
  if (std::int64_t number = 0; fits(number))
    return number;
  if (std::uint64_t number = 0; fits(number))
    return number;
  return json::string{marked};
}

bool is_text(const json::value& value) {
  return value.is_string() && !is_big_integer(value);
}

bool is_number(const json::value& value) {
  return value.is_number() || is_big_integer(value);
}

bool is_integer(const json::value& value) {
  return value.is_int64() || value.is_uint64() || is_big_integer(value);
}

double to_double(const json::value& number) {
  if (is_big_integer(number))
    return std::strtod(number.get_string().c_str() + 1, nullptr);
  return static_cast<double>(widen(number));
}

std::partial_ordering compare_numbers(const json::value& left, const json::value& right) {
  if (!is_number(left) || !is_number(right))
    return std::partial_ordering::unordered;
  if (is_big_integer(left))
    return compare_big(left, right);
  if (is_big_integer(right))
    return 0 <=> compare_big(right, left); // NOLINT(modernize-use-nullptr): this reverses it.
  return widen(left) <=> widen(right);
}

bool same_json(const json::value& left, const json::value& right) {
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
  if (found == nullptr)
    return std::nullopt;
  json::error_code error;
  const auto number = found->to_number<std::int64_t>(error);
  return error ? std::nullopt : std::optional{number};
}

} // namespace reeve
