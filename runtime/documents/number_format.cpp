#include "runtime/documents/number_format.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

namespace reeve::documents {
namespace {

/// Spreadsheets keep no more of a number.
constexpr std::size_t kept_digits = 15;
constexpr std::int64_t milliseconds_in_day = 86'400'000;

/// The part of a format that is for positive numbers.
struct format_section {
  std::string symbols; ///< In lower case, without fixed text and brackets.
  std::string pattern; ///< As in `number_format`.
  bool counts_elapsed = false;
};

format_section read_section(std::string_view code) {
  static const RE2 elapsed{"(?i)h+|m+|s+"};
  format_section section;
  const auto take_to = [&code](char end) {
    const auto taken = code.substr(0, code.find(end));
    code.remove_prefix(std::min(taken.size() + 1, code.size()));
    return taken;
  };
  while (!code.empty() && code.front() != ';') {
    const char symbol = code.front();
    code.remove_prefix(1);
    if (symbol == '"') {
      section.pattern += take_to('"');
    } else if (symbol == '[') {
      const auto inside = take_to(']');
      section.counts_elapsed |= RE2::FullMatch({inside.data(), inside.size()}, elapsed);
    } else if (symbol == '\\' || symbol == '_' || symbol == '*') {
      const auto next = leading_characters(code, 1);
      section.pattern += symbol == '\\' ? next : "";
      code.remove_prefix(next.size());
    } else {
      section.symbols += symbol;
      section.pattern += symbol == '0' ? '\0' : symbol;
    }
  }
  section.symbols = to_lower(section.symbols);
  return section;
}

std::string clock_text(std::int64_t milliseconds) {
  const auto seconds = milliseconds / 1000;
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60) +
         (milliseconds % 1000 != 0 ? fmt::format(".{:03}", milliseconds % 1000) : "");
}

} // namespace

number_format::number_format(std::string_view code) {
  static const RE2 only_digits{R"([0 ()/+-]*0[0 ()/+-]*0[0 ()/+-]*)"};
  auto section = read_section(code);
  const auto has = [&](std::string_view letters) {
    return section.symbols.find_first_of(letters) != std::string::npos;
  };
  if (section.symbols.find("general") != std::string::npos)
    return;
  if (section.counts_elapsed)
    kind_ = kind::elapsed;
  else if (has("yd") || (has("m") && !has("hs")))
    kind_ = has("hs") ? kind::date_time : kind::date;
  else if (has("hs"))
    kind_ = kind::time;
  else if (has("e"))
    kind_ = kind::scientific;
  else if (RE2::FullMatch(section.symbols, only_digits))
    kind_ = kind::digits;
  pattern_ = std::move(section.pattern);
}

number_format number_format::built_in(std::uint32_t id) {
  const auto is_within = [id](std::uint32_t first, std::uint32_t last) {
    return id >= first && id <= last;
  };
  number_format format;
  if (id == 11 || id == 48)
    format.kind_ = kind::scientific;
  else if (id == 22)
    format.kind_ = kind::date_time;
  else if (id == 46)
    format.kind_ = kind::elapsed;
  else if (is_within(18, 21) || is_within(32, 33) || is_within(45, 47))
    format.kind_ = kind::time;
  else if (is_within(14, 17) || is_within(27, 36) || is_within(50, 58))
    format.kind_ = kind::date;
  return format;
}

result<json::value> number_format::read(std::string_view spelling, bool counts_from_1904) const {
  spelling = trim(spelling);
  double number = 0;
  const auto* end = spelling.data() + spelling.size();
  if (const auto read = std::from_chars(spelling.data(), end, number);
      read.ec != std::errc{} || read.ptr != end || !std::isfinite(number))
    return fault{"is marked as a number, but holds none"};
  if (kind_ >= kind::date)
    return read_moment(number, counts_from_1904);
  if (std::abs(number) >= 1e15 && std::abs(number) < 1e30 && kind_ != kind::scientific) {
    // Only a program that is no spreadsheet writes more digits, and those are exact.
    const auto digits = spelling.substr(number < 0 ? 1 : 0);
    if (!std::ranges::all_of(digits, is_ascii_digit) || digits.starts_with('0') ||
        digits.find_last_not_of('0') < kept_digits)
      return fault{fmt::format("has a number of over {0} digits, of which a spreadsheet keeps only "
                               "{0}, so it must be saved as text",
                               kept_digits)};
    return number_from(spelling);
  }
  if (number != std::floor(number) || std::abs(number) >= 1e15)
    return json::value(number);
  const auto whole = static_cast<std::int64_t>(number);
  if (kind_ == kind::digits && whole >= 0)
    return json::value(fill_digits(std::to_string(whole)));
  return json::value(whole);
}

result<json::value> number_format::read_moment(double days, bool counts_from_1904) const {
  using namespace std::chrono;
  constexpr double days_to_year_10000 = 2'957'004;
  constexpr std::int64_t false_leap_day = 60;
  if (std::abs(days) >= days_to_year_10000 + (counts_from_1904 ? 0 : 1462))
    return fault{"is formatted as a date, but is too large for one"};
  const auto total = std::llround(days * milliseconds_in_day);
  if (kind_ == kind::elapsed || (kind_ == kind::time && total < 2 * milliseconds_in_day))
    return json::value((total < 0 ? "-" : "") + clock_text(std::abs(total)));
  const auto day_number = total / milliseconds_in_day;
  // Excel takes 1900 for a leap year and LibreOffice does not, so they differ on the days before.
  if (total < 0 || (!counts_from_1904 && day_number <= false_leap_day))
    return fault{"is formatted as a date, but is too early for spreadsheets to agree on its day"};
  const year_month_day date{sys_days{counts_from_1904 ? 1904y / 1 / 1 : 1899y / 12 / 30} +
                            std::chrono::days{day_number}};
  auto text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                          static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (const auto rest = total % milliseconds_in_day; rest != 0 || kind_ != kind::date)
    text += 'T' + clock_text(rest);
  return json::value(text);
}

std::string number_format::fill_digits(std::string digits) const {
  auto text = pattern_;
  const auto first = text.find('\0');
  for (auto at = text.size(); at-- > first;) {
    if (text[at] != '\0')
      continue;
    text[at] = digits.empty() ? '0' : digits.back();
    if (!digits.empty())
      digits.pop_back();
  }
  return text.insert(first, digits);
}

} // namespace reeve::documents
