#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"
#include "runtime/expression/time_parse.hpp"
#include "runtime/expression/transform.hpp"
#include "runtime/schedule/zone.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace reeve {

struct time_chain {
  std::optional<cctz::time_zone> zone; ///< The last one named so far.
  std::size_t filters = 0;
};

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
  static const RE2 packed_date{R"((19|20)\d\d(0[1-9]|1[0-2])[0-3]\d)"};
  if (input.is_int64() && RE2::FullMatch(to_json(input), packed_date))
    return fault{fmt::format("needs a time, but {} could be a date or unix seconds in 1970",
                             to_json(input))};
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

bool is_plain_date(const json::value& input) {
  constexpr std::size_t date_length = 10;
  const auto text = is_text(input) ? trim(input.get_string()) : "";
  return text.size() == date_length && text[4] == '-';
}

cctz::time_zone read_zone(expression_reader& reader) {
  const auto zone = find_zone(read_loose_argument(reader));
  if (zone)
    return zone->rules;
  reader.fail(zone.error().message);
  return cctz::utc_time_zone();
}

/// One time filter: its zone, and its place among the time filters of its template.
class time_filter {
public:
  enum class unnamed_zone : std::uint8_t { utc, earlier };

  /// Reads the zone, which is a filter's last argument, if it is there.
  explicit time_filter(expression_reader& reader, unnamed_zone otherwise = unnamed_zone::earlier)
      : names_zone_(reader.take(",")) {
    auto& chain = reader.times();
    if (!chain)
      chain = std::make_shared<time_chain>();
    if (names_zone_)
      chain->zone = read_zone(reader);
    if (names_zone_ || otherwise == unnamed_zone::earlier)
      zone_ = chain->zone.value_or(zone_);
    position_ = ++chain->filters;
    chain_ = chain;
  }

  [[nodiscard]] const cctz::time_zone& zone() const { return zone_; }

  /// A plain date is the same day everywhere, so it begins at midnight in this filter's zone.
  [[nodiscard]] result<instant> time_of(const json::value& input) const {
    auto time = to_instant(input);
    if (!time || !is_plain_date(input))
      return time;
    return instant{cctz::convert(cctz::convert(*time, cctz::utc_time_zone()), zone_)};
  }

  /// A day that was worked out from a plain date stays one for the next filter, which may name
  /// a zone in which midnight UTC is another day.
  [[nodiscard]] outcome give(instant time, const json::value& input) const {
    if (time < start_of_time || time >= end_of_time)
      return fault{"gives a time outside the years 1 to 9999"};
    const auto wall = cctz::convert(time, zone_);
    if (!names_zone_ && position_ < chain_->filters && is_plain_date(input) &&
        time == cctz::convert(cctz::civil_day{wall}, zone_))
      return json::string{cctz::format("%E4Y-%m-%d", time, zone_)};
    return json::string{format_time(time)};
  }

private:
  bool names_zone_;
  cctz::time_zone zone_ = cctz::utc_time_zone();
  std::shared_ptr<const time_chain> chain_;
  std::size_t position_ = 0;
};

/// `apply` takes the time and the zone, and gives either another time or the filter's final result.
template <class Apply>
transform::function over_time(time_filter place, Apply apply) {
  return [place = std::move(place), apply = std::move(apply)](const json::value& input) -> outcome {
    const auto time = place.time_of(input);
    if (!time)
      return time.error();
    auto made = apply(*time, place.zone());
    if constexpr (std::is_same_v<decltype(made), instant>)
      return place.give(made, input);
    else
      return made;
  };
}

/// Months and days go by the calendar, so they keep the time of day when the clocks change.
struct time_shift {
  int months = 0;
  int days = 0;
  duration rest{};
};

result<time_shift> parse_shift(std::string_view text) {
  constexpr int most_months = 1'200;
  constexpr int most_days = 36'525;
  static const RE2 term{R"(([\d.]+)\s*([a-z]+)\s*)"};
  static const RE2 small_whole{R"((\d{1,6}))"};
  const int sign = text.starts_with('-') ? -1 : 1;
  text.remove_prefix(sign < 0 || text.starts_with('+') ? 1 : 0);
  text = trim(text);
  re2::StringPiece unread{text.data(), text.size()};
  std::int64_t months = 0;
  std::int64_t days = 0;
  std::string rest;
  for (std::string number, unit; RE2::Consume(&unread, term, &number, &unit);) {
    std::int64_t count = 0;
    const bool is_whole = RE2::FullMatch(number, small_whole, &count);
    if (unit == "mo" && !is_whole)
      return fault{"`mo` takes a whole number of months, up to 1200"};
    if (unit == "mo")
      months += count;
    else if (is_whole && (unit == "d" || unit == "w"))
      days += count * (unit == "w" ? 7 : 1);
    else
      rest += number + unit;
  }
  if (months > most_months || days > most_days)
    return fault{fmt::format("`{}` is longer than the limit of 100 years", shorten(text, 40))};
  rest.append(unread.data(), unread.size());
  const auto span = parse_duration(rest.empty() && !text.empty() ? "0" : rest);
  if (!span)
    return fault{span.error().message + "; for months, write mo"};
  return time_shift{sign * static_cast<int>(months), sign * static_cast<int>(days), sign * *span};
}

instant shifted(instant time, const time_shift& shift, const cctz::time_zone& zone) {
  if (shift.months == 0 && shift.days == 0)
    return time + shift.rest;
  const auto wall = cctz::convert(time, zone);
  const cctz::civil_day from{wall};
  const auto month = cctz::civil_month{wall} + shift.months;
  // A month after 31 January is the last of February.
  const auto day =
      std::min(cctz::civil_day{month} + (from.day() - 1), cctz::civil_day{month + 1} - 1);
  const auto moved = cctz::civil_second{day + shift.days} + (wall - cctz::civil_second{from});
  // A time that daylight saving skips moves forward with the clocks. For a time that occurs twice,
  // the first occurrence is used.
  return zone.lookup(moved).pre + (time - chrono::floor<chrono::seconds>(time)) + shift.rest;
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

/// Whether the format's own text, such as the `Z` of `%H:%MZ`, says that the time is in UTC.
bool says_utc(std::string format) {
  static const RE2 conversion{R"(%(?:E[1-6*]?|[-_0^:])?.)"};
  static const RE2 utc{R"((?:^|\PL)(?:Z|UTC|GMT)(?:$|\PL))"};
  RE2::GlobalReplace(&format, conversion, " ");
  return RE2::PartialMatch(format, utc);
}

/// `units` is how many of them make a second.
result<instant> from_unix_count(const json::value& input, double units) {
  const auto number = is_text(input) ? plain_decimal(input.get_string()) : std::optional{input};
  if (!number)
    return fault{"it is not a number"};
  auto time = from_unix_seconds(to_double(*number) / units);
  if (!time)
    return fault{units == 1 ? "it is out of range; for milliseconds, write unix_ms"
                            : "it is out of range"};
  // Far from 1970, seconds as a double are too coarse to give whole milliseconds back.
  const auto whole = units == 1 ? std::nullopt : to_integer(*number);
  return whole ? instant{chrono::milliseconds{*whole}} : *time;
}

result<instant> parse_as(const json::value& input, const std::string& format,
                         const cctz::time_zone& zone) {
  if (format == "unix" || format == "%s" || format == "unix_ms")
    return from_unix_count(input, format == "unix_ms" ? 1000 : 1);
  const auto text = to_display(input);
  if (text.size() > 2 * longest_format)
    return fault{"it is too long"};
  return format == "rfc2822" ? read_rfc2822_time(text) : read_time_in_layout(text, format, zone);
}

} // namespace

transform::function read_add(expression_reader& reader) {
  const auto shift = parse_shift(trim(read_loose_argument(reader)));
  if (!shift) {
    reader.fail(shift.error().message);
    return {};
  }
  return over_time(time_filter{reader},
                   [shift = *shift](instant time, const cctz::time_zone& zone) {
                     return shifted(time, shift, zone);
                   });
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
  return over_time(time_filter{reader}, [unit](instant time, const cctz::time_zone& zone) {
    return start_of(time, unit, zone);
  });
}

transform::function read_date(expression_reader& reader) {
  auto format = reader.read_string();
  check_format(format, reader);
  const auto otherwise =
      says_utc(format) ? time_filter::unnamed_zone::utc : time_filter::unnamed_zone::earlier;
  return over_time(time_filter{reader, otherwise},
                   [format = std::move(format)](instant time, const cctz::time_zone& zone) {
                     return json::string{cctz::format(format, time, zone)};
                   });
}

transform::function read_parse_time(expression_reader& reader) {
  constexpr std::array<std::string_view, 4> names{"unix", "%s", "unix_ms", "rfc2822"};
  auto format = read_loose_argument(reader);
  if (format.size() > longest_format)
    reader.fail(fmt::format("a date format is at most {} bytes long", longest_format));
  else if (const auto unfit = check_time_layout(format);
           unfit && std::ranges::count(names, format) == 0)
    reader.fail(unfit->message);
  time_filter place{reader, time_filter::unnamed_zone::utc};
  const auto zone = says_utc(format) ? cctz::utc_time_zone() : place.zone();
  return [place = std::move(place), zone,
          format = std::move(format)](const json::value& input) -> outcome {
    if (!is_text(input) && !is_number(input))
      return fault{fmt::format("needs text or a number, but got {}", describe_type(input))};
    const auto time = parse_as(input, format, zone);
    if (!time)
      return fault{fmt::format("cannot read `{}` as {}: {}", shorten(to_display(input), 60), format,
                               time.error().message)};
    return place.give(*time, nullptr);
  };
}

transform::function read_unix(expression_reader& reader) {
  return over_time(time_filter{reader}, [](instant time, const cctz::time_zone& /*zone*/) {
    return chrono::floor<chrono::seconds>(time).time_since_epoch().count();
  });
}

} // namespace reeve
