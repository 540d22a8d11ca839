#include "runtime/base/time.hpp"

#include "runtime/base/text.hpp"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace reeve {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

constexpr instant first_writable = chrono::sys_days{chrono::year{0} / 1 / 1};
constexpr instant last_writable = chrono::sys_days{chrono::year{10'000} / 1 / 1} - 1ms;
constexpr duration longest_duration = chrono::days{36'525};

struct time_unit {
  std::string_view name;
  duration length;
};

constexpr std::array<time_unit, 6> time_units{{{"w", chrono::weeks{1}},
                                               {"d", chrono::days{1}},
                                               {"h", 1h},
                                               {"m", 1min},
                                               {"s", 1s},
                                               {"ms", 1ms}}};

/// Writes `number` over the zeros that end at `last`.
void write_digits(std::string& text, std::size_t last, std::int64_t number) {
  for (; number != 0; number /= 10)
    text[last--] = static_cast<char>('0' + number % 10);
}

std::optional<instant> read_time(const std::string& text, const char* format) {
  instant time;
  return cctz::parse(format, text, cctz::utc_time_zone(), &time) ? std::optional{time}
                                                                 : std::nullopt;
}

/// Removes the leading characters of `text` that pass `test`, and the blanks after them.
template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken{text.begin(), std::ranges::find_if_not(text, test)};
  text = trim(text.substr(taken.size()));
  return taken;
}

/// Takes one number and its unit off the front of `text`, and gives their milliseconds.
std::optional<double> take_term(std::string_view& text) {
  const auto number = take_while(text, [](char c) { return is_ascii_digit(c) || c == '.'; });
  const auto* unit =
      std::ranges::find(time_units, take_while(text, is_ascii_letter), &time_unit::name);
  double count = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), count);
  if (error != std::errc{} || end != number.end() || unit == time_units.end())
    return std::nullopt;
  return count * static_cast<double>(unit->length / 1ms);
}

} // namespace

std::string format_time(instant time) {
  time = std::clamp(time, first_writable, last_writable);
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date{day};
  const chrono::hh_mm_ss clock{time - day};
  const bool whole = clock.subseconds() == 0us;
  std::string text = whole ? "0000-00-00T00:00:00Z" : "0000-00-00T00:00:00.000Z";
  write_digits(text, 3, static_cast<int>(date.year()));
  write_digits(text, 6, static_cast<unsigned>(date.month()));
  write_digits(text, 9, static_cast<unsigned>(date.day()));
  write_digits(text, 12, clock.hours().count());
  write_digits(text, 15, clock.minutes().count());
  write_digits(text, 18, clock.seconds().count());
  write_digits(text, 22, clock.subseconds() / 1ms);
  return text;
}

result<instant> parse_time(std::string_view text) {
  constexpr std::size_t date_length = 10;
  constexpr std::size_t longest_time = 64;
  text = trim(text);
  const auto shown = [text] { return shorten(text, longest_time); };
  // A year of four digits keeps the count of microseconds in range.
  if (text.size() >= date_length && text.size() <= longest_time && is_ascii_digit(text[0]) &&
      text[4] == '-' && text.find('\0') == std::string_view::npos) {
    auto spelling = to_upper(text);
    if (spelling.size() > date_length && spelling[date_length] == ' ')
      spelling[date_length] = 'T';
    for (const char* format : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M%Ez", "%Y-%m-%d"})
      if (const auto time = read_time(spelling, format))
        return *time;
    if (read_time(spelling, "%Y-%m-%dT%H:%M:%E*S") || read_time(spelling, "%Y-%m-%dT%H:%M"))
      return fault{fmt::format(
          "the time `{}` has no offset: end it with Z for UTC, or one such as +01:00", shown())};
  }
  return fault{fmt::format("`{}` is not a time such as 2027-01-04T09:00:00Z", shown())};
}

result<duration> parse_duration(std::string_view text) {
  auto rest = trim(text);
  const auto refuse = [text](std::string_view why) {
    return fault{fmt::format("`{}` {}", shorten(text, 40), why)};
  };
  if (rest == "0")
    return duration::zero();
  if (rest.starts_with('-'))
    return refuse("is negative, and a duration cannot be");
  if (!rest.empty() && std::ranges::all_of(rest, is_ascii_digit))
    return refuse("needs a unit: ms, s, m, h, d or w, as in 90s");
  double milliseconds = 0;
  do {
    const auto term = take_term(rest);
    if (!term)
      return refuse("is not a duration such as 90s, 1h30m or 7d (units: ms, s, m, h, d, w)");
    milliseconds += *term;
  } while (!rest.empty());
  if (milliseconds > static_cast<double>(longest_duration / 1ms))
    return refuse("is longer than the limit of 100 years");
  return chrono::milliseconds{std::llround(milliseconds)};
}

std::string format_duration(duration span) {
  const auto whole = chrono::duration_cast<chrono::milliseconds>(span);
  if (whole == 0ms)
    return "0s";
  if (whole < 0ms)
    return "-" + format_duration(-whole);
  std::string shortest;
  duration rest = whole;
  for (const auto& unit : std::span{time_units}.subspan(1)) {
    if (rest >= unit.length)
      shortest += fmt::format("{}{}", rest / unit.length, unit.name);
    rest %= unit.length;
  }
  for (const auto& unit : time_units) {
    auto single = fmt::format("{}{}", whole / unit.length, unit.name);
    if (whole % unit.length == 0us && single.size() < shortest.size())
      shortest = std::move(single);
  }
  return shortest;
}

} // namespace reeve
