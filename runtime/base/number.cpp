#include "runtime/base/number.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <vector>

namespace reeve {
namespace {

/// Far beyond any count of digits, and small enough to add one to.
constexpr std::int64_t largest_exponent = 1'000'000'000'000'000'000;
constexpr std::int64_t largest_exponent_in_sums = 1'000;
/// From here on a double and its shortest spelling may be different whole numbers.
constexpr double first_sparse_double = 0x1p53;

std::string_view spelling_of(const json::value& spelt) {
  return std::string_view{spelt.get_string()}.substr(1);
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_ascii_digit);
}

template <class Number>
std::optional<Number> read_whole_text(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

template <class Number, class... Format>
void append_chars(std::string& out, Number number, Format... format) {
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
    append_chars(out, number, std::chars_format::fixed);
  else
    append_chars(out, number);
}

/// A number as `sign` times 0.`digits` times ten to the power of `point`.
struct decimal {
  int sign = 0;
  std::string digits; ///< With no zero at either end.
  std::int64_t point = 0;
  std::int64_t written_exponent = 0;

  explicit decimal(const json::value& number) {
    append_number(digits, number);
    sign = digits.starts_with('-') ? -1 : 1;
    digits.erase(0, sign < 0 ? 1 : 0);
    take_exponent();
    const auto whole_digits = std::min(digits.find('.'), digits.size());
    digits.erase(whole_digits, 1);
    const auto zeros = std::min(digits.find_first_not_of('0'), digits.size());
    digits.erase(0, zeros);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.empty())
      sign = 0;
    else
      point = written_exponent + static_cast<std::int64_t>(whole_digits) -
              static_cast<std::int64_t>(zeros);
  }

  /// The power of ten that the last digit counts.
  [[nodiscard]] std::int64_t last_place() const { return point - std::ssize(digits); }

private:
  void take_exponent() {
    const auto mark = digits.find_first_of("eE");
    if (mark == std::string::npos)
      return;
    written_exponent = std::clamp<std::int64_t>(std::strtoll(&digits[mark + 1], nullptr, 10),
                                                -largest_exponent, largest_exponent);
    digits.erase(mark);
  }
};

std::strong_ordering compare_decimals(const decimal& left, const decimal& right) {
  if (left.sign != right.sign)
    return left.sign <=> right.sign;
  const auto size_of = [](const decimal& number) { return std::tie(number.point, number.digits); };
  return left.sign < 0 ? size_of(right) <=> size_of(left) : size_of(left) <=> size_of(right);
}

/// Exact for every number that is not held as text.
long double widen(const json::value& number) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (number.is_int64())
    return static_cast<long double>(number.get_int64());
  if (number.is_uint64())
    return static_cast<long double>(number.get_uint64());
  return number.get_double();
}

/// Whether the number's binary value has the same order among such numbers as its spelling.
bool orders_as_binary(const json::value& number) {
  return number.is_double() ? std::abs(number.get_double()) < first_sparse_double
                            : number.is_number();
}

bool is_finite(const json::value& number) {
  return !number.is_double() || std::isfinite(number.get_double());
}

bool is_spelt_integer(const json::value& value) {
  return is_spelt_number(value) && spelling_of(value).find_first_of(".eE") == std::string::npos;
}

/// The double that prints as the same amount, if there is one; otherwise the number itself.
json::value shortest(const json::value& number) {
  const json::value nearest = to_double(number);
  return std::is_eq(compare_numbers(nearest, number)) ? nearest : number;
}

/// The digits of the columns' total times `sign`, unless that is negative.
std::optional<std::string> carry_columns(const std::vector<std::int32_t>& columns,
                                         std::int64_t sign) {
  std::string digits;
  std::int64_t carry = 0;
  for (const auto column : columns) {
    carry += sign * column;
    const auto digit = (carry % 10 + 10) % 10;
    digits += static_cast<char>('0' + digit);
    carry = (carry - digit) / 10;
  }
  if (carry < 0)
    return std::nullopt;
  std::ranges::reverse(digits);
  return std::to_string(carry) + digits;
}

} // namespace

json::value number_from(std::string_view spelling) {
  if (const auto whole = read_whole_text<std::int64_t>(spelling); whole && spelling != "-0")
    return *whole;
  if (const auto whole = read_whole_text<std::uint64_t>(spelling))
    return *whole;
  const bool is_whole = spelling.find_first_of(".eE") == std::string_view::npos;
  if (const auto nearest = is_whole ? std::nullopt : read_whole_text<double>(spelling)) {
    std::string printed;
    append_double(printed, *nearest);
    if (printed == spelling)
      return *nearest;
  }
  json::string marked;
  marked.reserve(spelling.size() + 1);
  marked.push_back(number_mark);
  marked.append(spelling);
  return marked;
}

std::optional<json::value> plain_decimal(std::string_view text) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  const auto whole = text.substr(0, text.find('.'));
  if (!is_digits(whole) ||
      (whole.size() < text.size() && !is_digits(text.substr(whole.size() + 1))))
    return std::nullopt;
  text.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size() - 1));
  return number_from(std::string{negative && text != "0" ? "-" : ""}.append(text));
}

std::optional<std::int64_t> to_integer(const json::value& value) {
  if (value.is_int64())
    return value.get_int64();
  return is_number(value) ? read_whole_text<std::int64_t>(display_number(value)) : std::nullopt;
}

bool is_text(const json::value& value) {
  return value.is_string() && !is_spelt_number(value);
}

bool is_number(const json::value& value) {
  return value.is_number() || is_spelt_number(value);
}

bool is_integer(const json::value& value) {
  return value.is_int64() || value.is_uint64() || is_spelt_integer(value);
}

double to_double(const json::value& number) {
  if (is_spelt_number(number))
    return std::strtod(number.get_string().c_str() + 1, nullptr);
  return static_cast<double>(widen(number));
}

std::partial_ordering compare_numbers(const json::value& left, const json::value& right) {
  if (orders_as_binary(left) && orders_as_binary(right))
    return widen(left) <=> widen(right);
  if (!is_number(left) || !is_number(right) || !is_finite(left) || !is_finite(right))
    return std::partial_ordering::unordered;
  return compare_decimals(decimal{left}, decimal{right});
}

void append_number(std::string& out, const json::value& number) {
  if (number.is_int64())
    append_chars(out, number.get_int64());
  else if (number.is_uint64())
    append_chars(out, number.get_uint64());
  else if (number.is_double())
    append_double(out, number.get_double());
  else
    out += spelling_of(number);
}

std::string display_number(const json::value& number) {
  if (!is_spelt_number(number))
    return to_json(number);
  const auto spelling = spelling_of(number);
  if (spelling.find_first_of("eE") != std::string_view::npos)
    return to_json(shortest(number));
  const auto point = spelling.find('.');
  const bool is_whole = spelling.find_last_not_of('0') == point;
  return std::string{is_whole ? spelling.substr(0, point) : spelling};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void shorten_numbers(json::value& value) {
  if (auto* elements = value.if_array()) {
    for (auto& element : *elements)
      shorten_numbers(element);
  } else if (auto* members = value.if_object()) {
    for (auto& entry : *members)
      shorten_numbers(entry.value());
  } else if (is_spelt_number(value) && !is_spelt_integer(value)) {
    value = shortest(value);
  }
}

std::optional<json::value> add_numbers(const json::array& numbers) {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (const auto& number : numbers) {
    const decimal term{number};
    if (std::abs(term.written_exponent) > largest_exponent_in_sums)
      return std::nullopt;
    lowest = std::min(lowest, term.last_place());
    highest = std::max(highest, term.point);
  }
  // Each holds a signed sum of digits, which a list within the size limit cannot overflow.
  std::vector<std::int32_t> columns(static_cast<std::size_t>(highest - lowest));
  for (const auto& number : numbers) {
    const decimal term{number};
    auto column = static_cast<std::size_t>(term.point - lowest);
    for (const char digit : term.digits)
      columns[--column] += term.sign * (digit - '0');
  }
  const auto positive = carry_columns(columns, 1);
  auto total = positive ? *positive : "-" + carry_columns(columns, -1).value_or("");
  total.insert(total.size() - static_cast<std::size_t>(-lowest), ".");
  total.erase(total.find_last_not_of('0') + 1);
  if (total.ends_with('.'))
    total.pop_back();
  return plain_decimal(total);
}

} // namespace reeve
