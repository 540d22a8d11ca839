#include "runtime/expression/folding.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/expression/patterns.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace reeve {
namespace {

using operation = filter::node::operation;

bool is_ascii(char byte) {
  return static_cast<unsigned char>(byte) < 0x80;
}

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

bool is_blank(std::string_view character) {
  static const RE2 blank{R"([\pZ\p{Cc}\p{Cf}])"};
  if (is_ascii(character.front()))
    return character.front() <= ' ' || character.front() == '\x7F';
  return RE2::FullMatch({character.data(), character.size()}, blank);
}

std::string_view last_character(std::string_view text) {
  auto start = text.size() - 1;
  while (start > 0 && continues_character(text[start]))
    --start;
  return text.substr(start);
}

std::string_view first_character(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), continues_character)};
}

std::string escaped(std::string_view text) {
  return RE2::QuoteMeta({text.data(), text.size()});
}

/// Empty if the test has no text to compare with.
std::string pattern_of(const filter::node& test) {
  std::vector<std::string> choices;
  const auto add = [&choices](const json::value& literal) {
    if (is_text(literal))
      choices.push_back(escaped(trim_blanks(literal.get_string())));
  };
  if (test.kind == operation::in)
    std::ranges::for_each(test.literal.get_array(), add);
  else
    add(test.literal);
  if (choices.empty())
    return {};
  switch (test.kind) {
  case operation::matches:
    return test.pattern->pattern();
  case operation::contains:
    return escaped(test.literal.get_string());
  case operation::starts_with:
    return "^" + escaped(test.literal.get_string());
  case operation::ends_with:
    return escaped(test.literal.get_string()) + "$";
  default:
    return fmt::format("^(?:{})$", fmt::join(choices, "|"));
  }
}

} // namespace

std::string_view trim_blanks(std::string_view text) {
  while (!text.empty() && is_blank(first_character(text)))
    text.remove_prefix(first_character(text).size());
  while (!text.empty() && is_blank(last_character(text)))
    text.remove_suffix(last_character(text).size());
  return text;
}

bool same_when_folded(std::string_view left, std::string_view right) {
  spend_work(left.size() + right.size());
  left = trim_blanks(left);
  right = trim_blanks(right);
  if (std::ranges::all_of(left, is_ascii) && std::ranges::all_of(right, is_ascii))
    return equals_ignoring_case(left, right);
  return count_characters(left) == count_characters(right) &&
         RE2::FullMatch({left.data(), left.size()}, *compile_in_any_case(escaped(right)));
}

bool folded_pattern::accepts(const filter::node& test, std::string_view text) const {
  std::call_once(compiled_, [&] {
    if (const auto pattern = pattern_of(test); !pattern.empty())
      pattern_ = compile_in_any_case(pattern);
  });
  const auto found_in = [this](std::string_view part) { return finds_pattern(*pattern_, part); };
  // The literal of `contains` and its like may itself begin or end with a blank.
  const auto trimmed = trim_blanks(text);
  return pattern_ && (found_in(trimmed) || (trimmed.size() < text.size() && found_in(text)));
}

} // namespace reeve
