#include "runtime/base/text.hpp"

#include <boost/locale/utf.hpp>
#include <simdjson.h>

#include <algorithm>
#include <numeric>

namespace reeve {
namespace {

char lower(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                              : character;
}

char upper(char character) {
  return character >= 'a' && character <= 'z' ? static_cast<char>(character - 'a' + 'A')
                                              : character;
}

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
}

/// Insertions, deletions, changes and swaps of neighbours, ignoring letter case.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> older(right.size() + 1);
  auto previous = older;
  auto current = older;
  std::iota(previous.begin(), previous.end(), std::size_t{0});
  const auto same = [&](std::size_t row, std::size_t column) {
    return lower(left[row - 1]) == lower(right[column - 1]);
  };
  for (std::size_t row = 1; row <= left.size(); ++row) {
    current[0] = row;
    for (std::size_t column = 1; column <= right.size(); ++column) {
      current[column] = std::min({previous[column] + 1, current[column - 1] + 1,
                                  previous[column - 1] + (same(row, column) ? 0 : 1)});
      if (row > 1 && column > 1 && same(row, column - 1) && same(row - 1, column))
        current[column] = std::min(current[column], older[column - 2] + 1);
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

} // namespace

std::string to_lower(std::string_view text) {
  std::string out{text};
  std::ranges::transform(out, out.begin(), lower);
  return out;
}

std::string to_upper(std::string_view text) {
  std::string out{text};
  std::ranges::transform(out, out.begin(), upper);
  return out;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

bool is_valid_utf8(std::string_view bytes) {
  return bytes.empty() || simdjson::validate_utf8(bytes);
}

namespace {

std::string replace_invalid_utf8(std::string_view bytes,
                                 std::string (*replacement)(unsigned char)) {
  namespace utf = boost::locale::utf;
  if (is_valid_utf8(bytes))
    return std::string{bytes};
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    auto end = bytes.begin();
    const bool valid = utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, bytes.end()));
    const auto length = valid ? static_cast<std::size_t>(end - bytes.begin()) : 1;
    if (valid)
      out += bytes.substr(0, length);
    else
      out += replacement(static_cast<unsigned char>(bytes.front()));
    bytes.remove_prefix(length);
  }
  return out;
}

} // namespace

std::string to_valid_utf8(std::string_view bytes) {
  return replace_invalid_utf8(bytes, [](unsigned char /*byte*/) { return std::string{"\uFFFD"}; });
}

std::string escape_invalid_utf8(std::string_view bytes) {
  return replace_invalid_utf8(bytes, [](unsigned char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    return std::string{'\\', 'x', digits[byte / 16], digits[byte % 16]};
  });
}

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string_view leading_characters(std::string_view text, std::size_t count) {
  for (std::size_t offset = 0; offset < text.size(); ++offset)
    if (starts_character(text[offset]) && count-- == 0)
      return text.substr(0, offset);
  return text;
}

std::string shorten(std::string_view text, std::size_t max_characters) {
  if (max_characters == 0)
    return {};
  if (leading_characters(text, max_characters).size() == text.size())
    return std::string{text};
  return std::string{leading_characters(text, max_characters - 1)} + "…";
}

std::string percent_encode(std::string_view text, bool keep_slashes) {
  constexpr std::string_view hex_digits = "0123456789ABCDEF";
  const std::string_view kept = keep_slashes ? "-._~/" : "-._~";
  std::string out;
  out.reserve(text.size());
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (is_ascii_letter(character) || is_ascii_digit(character) ||
        kept.find(character) != std::string_view::npos)
      out += character;
    else
      out.append({'%', hex_digits[byte >> 4], hex_digits[byte & 15]});
  }
  return out;
}

std::optional<std::string_view> closest_word(std::string_view word,
                                             std::span<const std::string_view> candidates) {
  std::optional<std::string_view> best;
  std::size_t to_beat = std::clamp<std::size_t>((word.size() + 1) / 3, 1, 3) + 1;
  for (const auto candidate : candidates) {
    const auto longer = std::max(word.size(), candidate.size());
    if (longer - std::min(word.size(), candidate.size()) >= to_beat)
      continue;
    if (const auto distance = edit_distance(word, candidate);
        distance < to_beat && distance < longer) {
      best = candidate;
      to_beat = distance;
    }
  }
  return best;
}

} // namespace reeve
