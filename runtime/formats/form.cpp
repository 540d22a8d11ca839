#include "runtime/formats/form.hpp"

#include <algorithm>

namespace reeve {
namespace {

int hex_digit(char character) {
  if (character >= '0' && character <= '9')
    return character - '0';
  const int lower = character | ' ';
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/// Removes the text up to and including the first `separator`, and returns what came before it.
std::string_view take_through(std::string_view& rest, char separator) {
  const auto taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

} // namespace

std::string percent_decode(std::string_view text, bool plus_is_space) {
  std::string bytes;
  bytes.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && hex_digit(text[at + 1]) >= 0 &&
        hex_digit(text[at + 2]) >= 0) {
      bytes += static_cast<char>(hex_digit(text[at + 1]) * 16 + hex_digit(text[at + 2]));
      at += 2;
    } else {
      bytes += plus_is_space && text[at] == '+' ? ' ' : text[at];
    }
  }
  return bytes;
}

std::optional<form_pairs> split_form(std::string_view text, std::size_t max_pairs) {
  form_pairs pairs;
  while (!text.empty()) {
    auto pair = take_through(text, '&');
    if (pair.empty())
      continue;
    if (pairs.size() == max_pairs)
      return std::nullopt;
    const auto name = take_through(pair, '=');
    pairs.emplace_back(percent_decode(name, true), percent_decode(pair, true));
  }
  return pairs;
}

} // namespace reeve
