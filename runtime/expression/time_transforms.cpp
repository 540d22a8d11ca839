#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"
#include "runtime/expression/transform.hpp"
#include "runtime/schedule/zone.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace reeve {
namespace {

namespace chrono = std::chrono;
using outcome = result<json::value>;

constexpr chrono::sys_seconds start_of_time = chrono::sys_days{chrono::year{1} / 1 / 1};
constexpr chrono::sys_seconds end_of_time = chrono::sys_days{chrono::year{10'000} / 1 / 1};
constexpr std::size_t longest_format = 200;

enum class calendar_unit { minute, hour, day, week, month, year };
constexpr std::array<std::string_view, 6> unit_names{"minute", "hour",  "day",
                                                     "week",   "month", "year"};

result<instant> from_unix_seconds(const json::value& number) {
  const chrono::duration<double> seconds{to_double(number)};
  if (seconds < start_of_time.time_since_epoch() || seconds >= end_of_time.time_since_epoch())
    return fault{fmt::format("needs unix time in seconds, and {} is out of range; is it in "
                             "milliseconds?",
                             shorten(to_json(number), 30))};
  const auto whole = chrono::floor<chrono::seconds>(seconds);
  return instant{whole + chrono::round<duration>(seconds - whole)};
}

result<instant> to_instant(const json::value& input) {
  if (is_number(input))
    return from_unix_seconds(input);
  if (!is_text(input))
    return fault{
        fmt::format("needs RFC 3339 text or unix seconds, but got {}", describe_type(input))};
  // Headers and forms hold unix seconds as text. Fewer digits could be a date such as 20270104.
  static const RE2 unix_seconds{R"([1-9]\d{8,18}(\.\d{1,9})?)"};
  const std::string_view text = input.get_string();
  if (RE2::FullMatch({text.data(), text.size()}, unix_seconds))
    return from_unix_seconds(*parse_json(text));
  auto time = parse_time(text);
  if (!time)
    return fault{"needs a time, but " + time.error().message};
  return time;
}

template <class Apply>
transform::function over_time(Apply apply) {
  return [apply = std::move(apply)](const json::value& input) -> outcome {
    const auto time = to_instant(input);
    if (!time)
      return time.error();
    return apply(*time);
  };
}

outcome time_value(instant time) {
  if (time < start_of_time || time >= end_of_time)
    return fault{"gives a time outside the years 1 to 9999"};
  return json::string{format_time(time)};
}

cctz::time_zone read_optional_zone(expression_reader& reader) {
  if (!reader.take(","))
    return cctz::utc_time_zone();
  const auto zone = find_zone(read_loose_argument(reader));
  if (zone)
    return zone->rules;
  reader.fail(zone.error().message);
  return cctz::utc_time_zone();
}

cctz::civil_second round_down(cctz::civil_second wall, calendar_unit unit) {
  switch (unit) {
  case calendar_unit::minute:
    return cctz::civil_minute{wall};
  case calendar_unit::hour:
    return cctz::civil_hour{wall};
  case calendar_unit::day:
    return cctz::civil_day{wall};
  case calendar_unit::week:
    return cctz::prev_weekday(cctz::civil_day{wall} + 1, cctz::weekday::monday);
  case calendar_unit::month:
    return cctz::civil_month{wall};
  default:
    return cctz::civil_year{wall};
  }
}

instant start_of(instant time, calendar_unit unit, const cctz::time_zone& zone) {
  const auto start = zone.lookup(round_down(cctz::convert(time, zone), unit));
  if (start.kind == cctz::time_zone::civil_lookup::SKIPPED)
    return start.trans;
  // A repeated hour is an hour of its own, but a day with two midnights began at the first.
  return unit <= calendar_unit::hour && start.post <= time ? start.post : start.pre;
}

void check_format(const std::string& format, expression_reader& reader) {
  static const RE2 valid{R"((?:[^%\x00]|%[%nt]|%:z|%Ez|%E[1-6*][Sf]|)"
                         R"(%[-_0^]?[aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyY]|%[szZ])*)"};
  re2::StringPiece rest{format};
  RE2::Consume(&rest, valid);
  if (format.size() > longest_format)
    reader.fail(fmt::format("a date format is at most {} bytes long", longest_format));
  else if (format.find('%') == std::string::npos)
    reader.fail(R"(`date` takes a strftime format, such as "%Y-%m-%d %H:%M")");
  else if (!rest.empty())
    reader.fail(fmt::format("`{}` is not a strftime conversion",
                            leading_characters({rest.data(), rest.size()}, 2)));
}

} // namespace

transform::function read_add(expression_reader& reader) {
  const auto argument = read_loose_argument(reader);
  const auto text = trim(argument);
  const bool negative = text.starts_with('-');
  const auto span = parse_duration(text.substr(negative || text.starts_with('+') ? 1 : 0));
  if (!span) {
    reader.fail(span.error().message);
    return {};
  }
  return over_time(
      [shift = negative ? -*span : *span](instant time) { return time_value(time + shift); });
}

transform::function read_start_of(expression_reader& reader) {
  const auto name = read_loose_argument(reader);
  const auto* found = std::ranges::find(unit_names, to_lower(name));
  if (found == unit_names.end()) {
    reader.fail(fmt::format("`start_of` takes minute, hour, day, week, month or year, not `{}`",
                            shorten(name, 40)));
    return {};
  }
  const auto unit = static_cast<calendar_unit>(found - unit_names.begin());
  return over_time([unit, zone = read_optional_zone(reader)](instant time) {
    return time_value(start_of(time, unit, zone));
  });
}

transform::function read_date(expression_reader& reader) {
  auto format = reader.read_string();
  check_format(format, reader);
  return over_time([format = std::move(format), zone = read_optional_zone(reader)](instant time) {
    return json::string{cctz::format(format, time, zone)};
  });
}

transform::function read_unix(expression_reader& /*reader*/) {
  return over_time(
      [](instant time) { return chrono::floor<chrono::seconds>(time).time_since_epoch().count(); });
}

} // namespace reeve
