#include "tests/fuzz/properties.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace reeve::fuzz {

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::string_view take_line(std::string_view& input) {
  const auto line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}

std::int64_t number_or(std::string_view text, std::int64_t fallback) {
  std::from_chars(text.data(), text.data() + text.size(), fallback);
  return fallback;
}

json::value json_or_sample(std::string_view text) {
  static const auto sample = *parse_json(R"({
    "a": "opened", "b": true, "n": 7, "r": -2.5, "z": null, "big": 123456789012345678901234567890,
    "t": "2027-03-28T01:30:00Z", "p": "x/../y?é", "l": [1, 2.5, 18446744073709551615],
    "o": {"odd key": [], "l": [{"a": "bug"}, {"a": "12"}]}})");
  auto value = parse_json(text);
  return value ? *std::move(value) : sample;
}

void require(bool holds, const char* property) {
  if (!holds)
    throw std::logic_error{std::string{"it does not hold that "} + property};
}

void require_readable(std::string_view message) {
  require(!message.empty() && is_valid_utf8(message), "a message is text in UTF-8");
}

void require_storable(const json::value& value) {
  const auto again = parse_json(to_json(value));
  require(again && same_json(*again, value), "a value is the same once written and read");
}

} // namespace reeve::fuzz
