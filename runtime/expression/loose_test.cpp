#include "runtime/expression/loose_test.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/expression/folding.hpp"

#include <re2/re2.h>

namespace reeve {
namespace {

using node = filter::node;
using operation = node::operation;

/// JSON's spelling of a number that other parsers also take, such as `+05.`, `.5` or `1_000`.
std::string respell_number(const std::string& text) {
  static const RE2 number{R"((?:\+|(-))?0*([0-9]*)(?:(\.[0-9]+)|\.)?(e[-+]?[0-9]+)?)"};
  static const RE2 has_digit{R"(^[-+]?\.?[0-9])"};
  auto bare = text;
  std::erase(bare, '_');
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string power;
  if (!RE2::PartialMatch(text, has_digit) ||
      !RE2::FullMatch(bare, number, &sign, &whole, &fraction, &power))
    return text;
  return sign + (whole.empty() ? "0" : whole) + fraction + power;
}

/// `value` as the type of `literal`, if it spells one; otherwise as it is.
json::value read_like(const json::value& value, const json::value& literal) {
  if (is_text(literal) && (is_number(value) || value.is_bool()))
    return json::value(to_display(value));
  if (!is_text(value) || !(is_number(literal) || literal.is_bool()))
    return value;
  constexpr std::uint64_t work_for_byte = 20;
  spend_work(work_for_byte * value.get_string().size());
  const auto spelling = respell_number(to_lower(trim(value.get_string())));
  auto read = parse_json(spelling);
  return read && (is_number(*read) || read->is_bool()) ? *std::move(read) : value;
}

bool is_alike(const json::value& value, const json::value& literal) {
  return same_json(value, literal) ||
         (value.is_primitive() && same_json(read_like(value, literal), literal));
}

truth passes_order_loosely(const node& test, const json::value& value) {
  const auto bound = read_like(test.literal, 0);
  if (!is_number(bound) || !is_text(value))
    return passes(test, value);
  // A parser that stops at the first letter takes `5000e-2` for 5000.
  if (to_lower(value.get_string()).find("e-") != std::string::npos)
    return truth::unknown;
  const auto number = read_like(value, 0);
  if (!is_number(number))
    return passes(test, value);
  const auto result = passes_order(test, compare_numbers(number, bound));
  const auto thousands = as_thousands(value);
  return thousands && passes_order(test, compare_numbers(*thousands, bound)) != result
             ? truth::unknown
             : result;
}

/// For `!=`, whether it is equal.
// NOLINTNEXTLINE(misc-no-recursion): as deep as lists nest.
bool fits_folded(const node& test, const json::value& value) {
  if ((passes_loosely(test, value) == truth::yes) != (test.kind == operation::not_equal))
    return true;
  if (const auto* list = value.if_array())
    return std::ranges::any_of(*list, [&](const auto& one) { return fits_folded(test, one); });
  if (!is_text(value))
    return false;
  if (const auto thousands = as_thousands(value); thousands && fits_folded(test, *thousands))
    return true;
  const auto accepts = [&test](std::string_view text) { return test.folded->accepts(test, text); };
  return accepts(value.get_string()) ||
         std::ranges::any_of(addresses_in(value.get_string()), accepts);
}

} // namespace

truth passes_loosely(const node& test, const json::value& value) {
  if (test.is_ordering())
    return passes_order_loosely(test, value);
  if (test.kind == operation::in)
    return truth_of(passes(test, value) == truth::yes ||
                    std::ranges::any_of(test.literal.get_array(), [&](const auto& literal) {
                      return is_alike(value, literal);
                    }));
  if (test.kind == operation::contains && value.is_array())
    return truth_of(std::ranges::any_of(
        value.get_array(), [&](const auto& one) { return is_alike(one, test.literal); }));
  const bool is_equality = test.kind == operation::equal || test.kind == operation::not_equal;
  if (value.is_structured() || (is_text(value) && is_text(test.literal)) ||
      (is_equality && is_number(value)))
    return passes(test, value);
  return passes(test, read_like(value, test.literal));
}

truth passes_folded(const node& test, const json::value& value) {
  if (test.is_ordering() || test.kind == operation::exists)
    return passes_loosely(test, value);
  return truth_of(fits_folded(test, value) != (test.kind == operation::not_equal));
}

std::optional<json::value> as_thousands(const json::value& value) {
  static const RE2 grouped{R"(\s*([-+]?[1-9]\d{0,2})\.(\d{3})\s*)"};
  std::string thousands;
  std::string units;
  if (!is_text(value) || !RE2::FullMatch({value.get_string().data(), value.get_string().size()},
                                         grouped, &thousands, &units))
    return std::nullopt;
  return plain_decimal(thousands + units);
}

std::vector<std::string> addresses_in(std::string_view text) {
  // A name ends at an `@` and an address has no quotes, so no attempt reads past the next address.
  static const RE2 next{R"(\s*(?:(?:"[^"]*"|[^<>,;"@])*<([^<>\s]+@[^<>\s]+)>|)"
                        R"(([^<>\s,;"]+@[^<>\s,;"]+))[\s,;]*)"};
  std::vector<std::string> addresses;
  if (text.find('@') == std::string_view::npos)
    return addresses;
  re2::StringPiece rest{text.data(), text.size()};
  for (std::string named, bare; RE2::Consume(&rest, next, &named, &bare);)
    addresses.push_back(named + bare);
  if (!rest.empty())
    addresses.clear();
  return addresses;
}

} // namespace reeve
