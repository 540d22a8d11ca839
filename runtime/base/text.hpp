#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

constexpr bool is_ascii_digit(char character) {
  return character >= '0' && character <= '9';
}
constexpr bool is_ascii_letter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
std::string_view without_byte_order_mark(std::string_view text);

bool is_valid_utf8(std::string_view bytes);
/// Replaces what is not UTF-8 with U+FFFD.
std::string to_valid_utf8(std::string_view bytes);
/// Writes each byte that is not UTF-8 as `\xFF` and the like.
std::string escape_invalid_utf8(std::string_view bytes);
std::size_t count_characters(std::string_view text);
/// The first `count` characters, or all if there are fewer.
std::string_view leading_characters(std::string_view text, std::size_t count);
/// At most `max_characters` characters, the last of which is an ellipsis if any were cut.
std::string shorten(std::string_view text, std::size_t max_characters);

/// Escapes all but RFC 3986's unreserved characters, and slashes too unless `keep_slashes`.
std::string percent_encode(std::string_view text, bool keep_slashes = false);

/// The candidate of which `word` is most likely a misspelling, if any is close.
std::optional<std::string_view> closest_word(std::string_view word,
                                             std::span<const std::string_view> candidates);

} // namespace reeve
