#pragma once

#include "runtime/base/result.hpp"

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/string.hpp>
#include <boost/json/value.hpp>

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace reeve {

namespace json = boost::json;

inline constexpr std::size_t max_json_depth = 128;

/// Parses JSON of any shape. Skips a byte-order mark, reads a lone surrogate escape as U+FFFD and
/// keeps every number as it is written. Of two equal keys the last wins. Safe on any thread.
result<json::value> parse_json(std::string_view text);
/// The same with another nesting limit, at most 1,000, for records that wrap users' values.
result<json::value> parse_json(std::string_view text, std::size_t max_depth);

/// Compact JSON. Use this and never Boost's serialiser, which knows nothing of numbers held as
/// text.
std::string to_json(const json::value& value);
void append_json(std::string& out, const json::value& value);
/// Appends `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_quoted(std::string& out, std::string_view text);
/// Indented JSON, for people.
std::string to_pretty_json(const json::value& value);

/// A number that Boost.JSON cannot hold as it was written is stored as a marked string (see
/// number.hpp). So test a value's type with these functions, not with Boost's, and pass outside
/// bytes through `to_valid_utf8` before they become a value.
bool is_text(const json::value& value);
bool is_number(const json::value& value);
bool is_integer(const json::value& value);
/// The nearest double to a number; infinite for one beyond that range.
double to_double(const json::value& number);

/// About how many bytes the value holds, beside itself.
std::size_t memory_of(const json::value& value);
/// Copies a value that may be large, if the thread's `work_meter` has room for it.
json::value copy_of(const json::value& value);

/// Orders two numbers exactly, whatever their representation.
std::partial_ordering compare_numbers(const json::value& left, const json::value& right);
/// Deep equality in which 1 equals 1.0 and the order of keys does not matter.
bool same_json(const json::value& left, const json::value& right);

/// "text", "a number", "a list", "an object", "true or false" or "null", for messages.
std::string_view describe_type(const json::value& value);
/// Text as it is, a number by `display_number`, and anything else as compact JSON.
std::string to_display(const json::value& value);

/// The member `key`, or null if there is none or `value` is no object.
const json::value* member(const json::value& value, std::string_view key);
/// The member `key` if it is text, else empty.
std::string_view text_member(const json::value& value, std::string_view key);
std::optional<std::int64_t> integer_member(const json::value& value, std::string_view key);

} // namespace reeve
