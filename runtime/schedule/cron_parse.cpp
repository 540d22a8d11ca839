#include "runtime/base/text.hpp"
#include "runtime/schedule/cron_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace reeve {
namespace {

constexpr std::size_t longest_expression = 1'000;

struct field_rules {
  std::string_view name;
  int lowest = 0;
  int highest = 0;
  /// Names of the values from `lowest` on.
  std::span<const std::string_view> value_names;
  cron_field cron_schedule::fields::*target = nullptr;
};

constexpr std::array<field_rules, 5> all_rules{{
    {"minute", 0, 59, {}, &cron_schedule::fields::minutes},
    {"hour", 0, 23, {}, &cron_schedule::fields::hours},
    {"day of month", 1, 31, {}, &cron_schedule::fields::days},
    {"month", 1, 12, month_names, &cron_schedule::fields::months},
    {"day of week", 0, 7, weekday_names, &cron_schedule::fields::weekdays},
}};

constexpr auto macros = std::to_array<schedule_preset>({{"@yearly", "0 0 1 1 *"},
                                                        {"@annually", "0 0 1 1 *"},
                                                        {"@monthly", "0 0 1 * *"},
                                                        {"@weekly", "0 0 * * 0"},
                                                        {"@daily", "0 0 * * *"},
                                                        {"@midnight", "0 0 * * *"},
                                                        {"@hourly", "0 * * * *"}});

std::optional<int> read_number(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{number}
                                                                  : std::nullopt;
}

result<int> read_value(std::string_view text, const field_rules& rules) {
  if (const auto number = read_number(text);
      number && *number >= rules.lowest && *number <= rules.highest)
    return *number;
  int value = rules.lowest;
  for (const auto name : rules.value_names) {
    if (equals_ignoring_case(text, name.substr(0, 3)))
      return value;
    if (text.size() > 3 && equals_ignoring_case(text, name.substr(0, text.size())))
      return fault{fmt::format("names have three letters: write `{}`", text.substr(0, 3))};
    ++value;
  }
  if (text == "?")
    return fault{"write `*` in place of `?`"};
  const auto names = rules.value_names.empty()
                         ? ""
                         : fmt::format(", or a name such as {}", rules.value_names[1].substr(0, 3));
  return fault{fmt::format("{} is not a number from {} to {}{}",
                           text.empty() ? "an empty value" : fmt::format("`{}`", text),
                           rules.lowest, rules.highest, names)};
}

result<std::pair<int, int>> read_range(std::string_view text, const field_rules& rules) {
  if (text == "*")
    return std::pair{rules.lowest, rules.highest};
  const auto dash = text.find('-');
  const auto first = read_value(text.substr(0, dash), rules);
  const auto last =
      dash == std::string_view::npos ? first : read_value(text.substr(dash + 1), rules);
  if (!first || !last)
    return first ? last.error() : first.error();
  // Sunday is both 0 and 7, so `fri-sun` runs forward.
  if (rules.target == &cron_schedule::fields::weekdays && *first > 0 && *last == 0)
    return std::pair{*first, 7};
  if (*first > *last)
    return fault{fmt::format("a range cannot run backward; write `{}-{},{}-{}`", *first,
                             rules.highest, rules.lowest, *last)};
  return std::pair{*first, *last};
}

/// Reads `*`, `n`, `a-b`, `*/s` or `a-b/s`.
result<std::uint64_t> read_item(std::string_view text, const field_rules& rules) {
  const auto slash = text.find('/');
  const auto range_text = text.substr(0, slash);
  const auto range = read_range(range_text, rules);
  if (!range)
    return range.error();
  int step = 1;
  if (slash != std::string_view::npos) {
    step = read_number(text.substr(slash + 1)).value_or(0);
    if (step < 1)
      return fault{"a step is a whole number of 1 or more"};
    if (range_text != "*" && range_text.find('-') == std::string_view::npos)
      return fault{
          fmt::format("a step needs a range; write `{}-{}/{}`", range->first, rules.highest, step)};
  }
  std::uint64_t bits = 0;
  for (std::int64_t value = range->first; value <= range->second; value += step)
    bits |= std::uint64_t{1} << value;
  return bits;
}

result<cron_field> read_field(std::string_view text, const field_rules& rules) {
  cron_field field{0, text.starts_with('*')};
  for (const auto item : split(text, ',')) {
    const auto bits = read_item(item, rules);
    if (!bits)
      return fault{fmt::format("in the {} field `{}`: {}", rules.name, shorten(text, 40),
                               bits.error().message)};
    field.bits |= *bits;
  }
  return field;
}

result<std::string> expand_macro(std::string_view expression) {
  if (!expression.starts_with('@'))
    return std::string{expression};
  for (const auto& macro : macros)
    if (equals_ignoring_case(expression, macro.name))
      return std::string{macro.cron};
  return fault{fmt::format("unknown macro `{}`; use @hourly, @daily, @weekly, @monthly or @yearly",
                           shorten(expression, 40))};
}

/// Any date that exists falls on every day of the week in some year.
bool ever_comes(const cron_schedule::fields& fields) {
  constexpr std::array<int, 13> most_days{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return fields.either_day() || std::ranges::any_of(fields.months.values(), [&](int month) {
           return fields.days.first_from(1) <= most_days[static_cast<std::size_t>(month)];
         });
}

result<cron_schedule::fields> read_fields(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');
  auto words = split(text, ' ');
  std::erase(words, "");
  if (words.size() != all_rules.size())
    return fault{
        fmt::format("a cron expression has five fields (minute, hour, day of month, month, "
                    "day of week), but `{}` has {}",
                    shorten(text, 60), words.size())};
  cron_schedule::fields fields;
  for (std::size_t index = 0; index < all_rules.size(); ++index) {
    const auto field = read_field(words[index], all_rules[index]);
    if (!field)
      return field.error();
    fields.*all_rules[index].target = *field;
  }
  fields.weekdays.bits = (fields.weekdays.bits | fields.weekdays.bits >> 7) & 0x7F;
  if (!ever_comes(fields))
    return fault{fmt::format("`{}` never comes: none of its months has a day {}", shorten(text, 60),
                             fields.days.first_from(1))};
  return fields;
}

} // namespace

result<cron_schedule> cron_schedule::parse(std::string_view expression, std::string_view zone) {
  if (expression.size() > longest_expression)
    return fault{fmt::format("a cron expression is at most {} bytes long", longest_expression)};
  auto text = expand_macro(trim(expression));
  if (!text)
    return text.error();
  auto read = read_fields(std::move(*text));
  if (!read)
    return read.error();
  const auto found_zone = find_zone(zone);
  if (!found_zone)
    return found_zone.error();
  read->zone = *found_zone;
  cron_schedule parsed;
  parsed.fields_ = std::make_shared<const fields>(*read);
  return parsed;
}

} // namespace reeve
