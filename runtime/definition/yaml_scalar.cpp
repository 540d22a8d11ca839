#include "runtime/definition/yaml_scalar.hpp"

#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace reeve::reading {
namespace {

constexpr std::string_view core_tags = "tag:yaml.org,2002:";

fault unfit_number() {
  return {"YAML reads this as a number that JSON cannot hold; put it in quotes if it is text"};
}

result<json::value> read_decimal(std::string_view text) {
  const bool negative = text.front() == '-';
  const auto first = text.find_first_not_of("+-0");
  if (first == std::string_view::npos)
    return json::value(0);
  return parse_json(fmt::format("{}{}", negative ? "-" : "", text.substr(first)));
}

result<json::value> read_in_base(std::string_view digits, int base) {
  std::uint64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number, base).ec != std::errc{})
    return unfit_number();
  return read_decimal(std::to_string(number));
}

/// Respelt as JSON, whose reader keeps every digit.
result<json::value> read_float(std::string_view text) {
  static const RE2 parts{R"((-?)0*([0-9]*)\.?([0-9]*)(.*))"};
  text.remove_prefix(text.front() == '+' ? 1 : 0);
  if (double number = 0; std::from_chars(text.begin(), text.end(), number).ec != std::errc{})
    return unfit_number();
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string exponent;
  RE2::FullMatch(text, parts, &sign, &whole, &fraction, &exponent);
  if (fraction.empty() && exponent.empty())
    fraction.push_back('0');
  return parse_json(fmt::format("{}{}{}{}{}", sign, whole.empty() ? "0" : whole,
                                fraction.empty() ? "" : ".", fraction, exponent));
}

result<json::value> type_plain(std::string_view text) {
  static const RE2 decimal{"[-+]?[0-9]+"};
  static const RE2 other_base{"0o[0-7]+|0x[0-9a-fA-F]+"};
  static const RE2 floating{R"([-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)"};
  static const RE2 not_finite{R"([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))"};

  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL")
    return json::value();
  if (text == "true" || text == "True" || text == "TRUE")
    return json::value(true);
  if (text == "false" || text == "False" || text == "FALSE")
    return json::value(false);
  if (RE2::FullMatch(text, decimal))
    return read_decimal(text);
  if (RE2::FullMatch(text, other_base))
    return read_in_base(text.substr(2), text[1] == 'x' ? 16 : 8);
  if (RE2::FullMatch(text, floating))
    return read_float(text);
  if (RE2::FullMatch(text, not_finite))
    return unfit_number();
  return json::value(text);
}

} // namespace

std::string tag_fault(std::string_view tag) {
  constexpr std::array<std::string_view, 8> known{"str",  "int", "float", "bool",
                                                  "null", "map", "seq",   "merge"};
  if (tag.empty() || tag == "?" || tag == "!")
    return {};
  if (tag.starts_with(core_tags) &&
      std::find(known.begin(), known.end(), tag.substr(core_tags.size())) != known.end())
    return {};
  return "YAML reads a leading ! as a tag, and Reeve knows no such tag; put the value in quotes";
}

result<json::value> type_scalar(std::string_view tag, std::string_view text) {
  // yaml-cpp decodes these two escapes to a lone Latin-1 byte.
  if (!is_valid_utf8(text))
    return fault{R"(this text is not UTF-8; write the escapes \_ and \N as \u00a0 and \u0085)"};
  if (auto message = tag_fault(tag); !message.empty())
    return fault{std::move(message)};
  if (tag == "!" || tag.ends_with(":str"))
    return json::value(text);
  return type_plain(text);
}

} // namespace reeve::reading
