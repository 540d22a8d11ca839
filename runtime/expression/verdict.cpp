#include "runtime/expression/verdict.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"
#include "runtime/base/work.hpp"
#include "runtime/expression/path_steps.hpp"
#include "runtime/expression/patterns.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cstring>

namespace reeve {
namespace {

using operation = filter::node::operation;

constexpr std::size_t most_values_shown = 5;
constexpr std::size_t longest_value_shown = 80;
constexpr std::size_t date_length = 10;

constexpr std::uint64_t work_for_test = 30;

std::optional<json::value> as_number(const json::value& value) {
  spend_work(work_for_test);
  if (is_text(value))
    return plain_decimal(value.get_string());
  return is_number(value) ? std::optional{value} : std::nullopt;
}

std::partial_ordering order_as_numbers(const json::value& left, const json::value& right) {
  const auto second = as_number(right);
  const auto first = second ? as_number(left) : std::nullopt;
  return first && second ? compare_numbers(*first, *second) : std::partial_ordering::unordered;
}

bool starts_with_date(std::string_view text) {
  static const RE2 date{R"(^\d{4}-\d\d-\d\d)"};
  return RE2::PartialMatch({text.data(), text.size()}, date);
}

bool is_month(std::string_view text) {
  static const RE2 month{R"(\d{4}-(0[1-9]|1[0-2]))"};
  return RE2::FullMatch({text.data(), text.size()}, month);
}

struct written_time {
  instant time; ///< As if in UTC, when it has no offset.
  bool has_offset = false;
};

std::optional<written_time> read_written_time(std::string_view text) {
  if (const auto time = parse_time(text))
    return written_time{*time, true};
  const auto time = parse_time(std::string{text} + 'Z');
  return time ? std::optional{written_time{*time, false}} : std::nullopt;
}

/// A whole day is neither before nor after a time within it.
std::partial_ordering order_day(std::string_view day, std::string_view bound) {
  static const RE2 midnight{R"(.00:00(:00(\.0+)?)?([Zz+-].*)?)"};
  const auto order = day <=> bound.substr(0, date_length);
  if (std::is_neq(order) || RE2::FullMatch(std::string{bound.substr(date_length)}, midnight))
    return order;
  return std::partial_ordering::unordered;
}

/// As text, a time with an offset or a fraction of a second could come out on the wrong side.
std::partial_ordering order_times(std::string_view value, const written_time& bound) {
  constexpr std::chrono::hours widest_offset{14};
  const auto time = read_written_time(value);
  if (!time || (time->has_offset != bound.has_offset &&
                std::chrono::abs(time->time - bound.time) <= widest_offset))
    return std::partial_ordering::unordered;
  return time->time <=> bound.time;
}

/// Against a month, date or time, text of any other kind has no order.
std::partial_ordering order_texts(std::string_view value, std::string_view literal) {
  if (!starts_with_date(literal) && !is_month(literal))
    return value <=> literal;
  if (!starts_with_date(value) && !(is_month(literal) && is_month(value)))
    return std::partial_ordering::unordered;
  const auto bound =
      literal.find(':') != std::string_view::npos ? read_written_time(literal) : std::nullopt;
  if (!bound)
    return value <=> literal;
  return value.size() == date_length ? order_day(value, literal) : order_times(value, *bound);
}

/// A bound in quotes is a number too, or else "99" would be above "100". A year may bound a date.
std::partial_ordering order(const json::value& value, const json::value& literal) {
  constexpr std::size_t year_length = 4;
  if (is_text(value) && is_text(literal) &&
      (!as_number(literal) ||
       (literal.get_string().size() == year_length && starts_with_date(value.get_string()))))
    return order_texts(value.get_string(), literal.get_string());
  return order_as_numbers(value, literal);
}

bool equals(const json::value& value, const json::value& literal) {
  spend_work(work_for_test);
  // A form has only text.
  if (literal.is_bool() && is_text(value))
    return equals_ignoring_case(value.get_string(), literal.get_bool() ? "true" : "false");
  if (is_number(value) != is_number(literal))
    return std::is_eq(order_as_numbers(value, literal));
  return same_json(value, literal);
}

bool has_element(const json::array& list, const json::value& wanted) {
  return std::ranges::any_of(list, [&](const auto& element) { return equals(element, wanted); });
}

bool passes_text_test(const filter::node& test, std::string_view text, std::string_view literal) {
  switch (test.kind) {
  case operation::starts_with:
    return text.starts_with(literal);
  case operation::ends_with:
    return text.ends_with(literal);
  case operation::matches:
    return finds_pattern(*test.pattern, text);
  default:
    spend_work(text.size());
    // Unlike `find`, this takes linear time on any text.
    return memmem(text.data(), text.size(), literal.data(), literal.size()) != nullptr;
  }
}

std::string_view kind_needed(const json::value& bound) {
  if (as_number(bound))
    return "a number";
  if (is_text(bound) && (starts_with_date(bound.get_string()) || is_month(bound.get_string())))
    return "a time written like its own";
  return "text";
}

std::string preview_scalar(const json::value& value) {
  if (value.is_structured())
    return std::string{describe_type(value)};
  if (!is_text(value))
    return shorten(to_json(value), longest_value_shown);
  std::string quoted;
  append_quoted(quoted, shorten(value.get_string(), longest_value_shown));
  return quoted;
}

template <class List, class Get>
std::string preview_list(const List& list, Get get) {
  std::string text = "[";
  for (std::size_t index = 0; index < std::min(list.size(), most_values_shown); ++index)
    text.append(index == 0 ? "" : ", ").append(preview_scalar(get(list[index])));
  return text + (list.size() > most_values_shown ? ", …]" : "]");
}

} // namespace

truth passes_order(const filter::node& test, std::partial_ordering order) {
  if (order == std::partial_ordering::unordered)
    return truth::unknown;
  if (std::is_eq(order))
    return truth_of(test.kind == operation::at_most || test.kind == operation::at_least);
  return truth_of(std::is_lt(order) ==
                  (test.kind == operation::less || test.kind == operation::at_most));
}

truth passes(const filter::node& test, const json::value& value) {
  spend_work(work_for_test + (value.is_string() ? value.get_string().size() / 8 : 0));
  if (test.is_ordering())
    return passes_order(test, order(value, test.literal));
  switch (test.kind) {
  case operation::exists:
    return truth::yes;
  case operation::equal:
    return truth_of(equals(value, test.literal));
  case operation::not_equal:
    return truth_of(!equals(value, test.literal));
  case operation::in:
    return truth_of(has_element(test.literal.get_array(), value));
  default:
    if (test.kind == operation::contains && value.is_array())
      return truth_of(has_element(value.get_array(), test.literal));
    return truth_of(is_text(value) && is_text(test.literal) &&
                    passes_text_test(test, value.get_string(), test.literal.get_string()));
  }
}

std::string preview(const json::value& value) {
  return value.is_array() ? preview_list(value.get_array(), std::identity{})
                          : preview_scalar(value);
}

std::string preview_all(std::span<const json::value* const> values) {
  return preview_list(values, [](const auto* each) -> auto& { return *each; });
}

std::string describe_unordered(const filter::node& test, std::string_view shown) {
  return fmt::format("`{}` needs {}, but `{}` is {}", test.source, kind_needed(test.literal),
                     test.subject.to_string(), shown);
}

tested_values::tested_values(const filter::node& test, const scope& data)
    : all(find_all(test.subject, data)) {
  if (!all.empty() || !is_number(test.literal))
    return;
  lengths_ = lengths_at(test.subject, data);
  for (const auto& length : lengths_)
    all.push_back(&length);
}

} // namespace reeve
