#include "runtime/expression/time_parse.hpp"

#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace reeve {
namespace {

constexpr auto english_months =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
constexpr auto english_weekdays = std::to_array<std::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});

/// Leaves one letter for each conversion, and one spelling for each meaning.
std::string simplified_layout(std::string_view format) {
  static const RE2 conversion{R"(%(E[1-6*]|[-_0^:E]?)(.?))"};
  constexpr auto spellings = std::to_array<std::pair<char, std::string_view>>({{'F', "%Y-%m-%d"},
                                                                               {'T', "%H:%M:%S"},
                                                                               {'D', "%m/%d/%y"},
                                                                               {'R', "%H:%M"},
                                                                               {'e', "%d"},
                                                                               {'k', "%H"},
                                                                               {'l', "%I"},
                                                                               {'P', "%p"},
                                                                               {'B', "%b"},
                                                                               {'h', "%b"},
                                                                               {'A', "%a"},
                                                                               {'n', " "},
                                                                               {'t', " "}});
  std::string simple;
  for (re2::StringPiece rest{format.data(), format.size()}; !rest.empty();) {
    std::string flag;
    std::string letter;
    if (!RE2::Consume(&rest, conversion, &flag, &letter)) {
      simple += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    const auto* known =
        std::ranges::find(spellings, letter[0], [](auto pair) { return pair.first; });
    if (known != spellings.end())
      simple += known->second;
    else
      simple += flag.size() == 2 && letter == "S" ? "%S%." : "%" + letter;
  }
  return simple;
}

class layout_reader {
public:
  explicit layout_reader(std::string_view text) : rest_(trim(text)) {}

  std::optional<fault> read(std::string_view layout) {
    for (std::size_t at = 0; at < layout.size(); ++at) {
      const auto before = rest_;
      const bool is_conversion = layout[at] == '%';
      const char symbol = is_conversion ? layout[++at] : layout[at];
      // Without a separator, only the width says where a number ends.
      const auto after = layout.substr(at + 1);
      is_packed_ =
          was_number_ || (after.size() > 1 && after[0] == '%' && is_number_field(after[1]));
      was_number_ = is_conversion && is_number_field(symbol);
      if (is_conversion ? read_field(symbol) : read_symbol(symbol))
        continue;
      const auto wanted = is_conversion ? fmt::format("%{}", symbol) : to_valid_utf8({&symbol, 1});
      return fault{before.empty() ? fmt::format("it ends where the format has `{}`", wanted)
                                  : fmt::format("`{}` does not fit the format's `{}`",
                                                shorten(to_valid_utf8(before), 20), wanted)};
    }
    if (!rest_.empty())
      return fault{fmt::format("`{}` is left over", shorten(to_valid_utf8(rest_), 20))};
    return std::nullopt;
  }

  [[nodiscard]] result<instant> time_in(const cctz::time_zone& zone) const {
    const auto day = day_of_year_ > 0 ? cctz::civil_day{year_, 1, day_of_year_}
                                      : cctz::civil_day{year_, month_, day_};
    if (day.year() != year_ || (day_of_year_ == 0 && day.day() != day_))
      return fault{"there is no such day"};
    const auto weekday = static_cast<int>(cctz::get_weekday(day));
    if (weekday_ >= 0 && weekday_ != weekday)
      return fault{
          fmt::format("that day is a {}", english_weekdays.at(static_cast<std::size_t>(weekday)))};
    const int hour = half_ < 0 ? hour_ : hour_ % 12 + 12 * half_;
    const cctz::civil_second wall{day.year(), day.month(), day.day(), hour, minute_, second_};
    if (offset_)
      return instant{cctz::convert(wall, cctz::utc_time_zone())} - *offset_ + fraction_;
    const auto found = zone.lookup(wall);
    if (found.kind == cctz::time_zone::civil_lookup::SKIPPED)
      return fault{fmt::format("the clocks in {} skip that time", zone.name())};
    for (const auto time : {found.pre, found.post})
      if (abbreviation_.empty() || equals_ignoring_case(abbreviation_, zone.lookup(time).abbr))
        return instant{time} + fraction_;
    return fault{fmt::format("`{}` is not the name of the time in {} then; name its zone",
                             shorten(abbreviation_, 10), zone.name())};
  }

private:
  static bool is_number_field(char letter) {
    return std::string_view{"YymdjHIMS"}.find(letter) != std::string_view::npos;
  }

  bool take(std::string_view word) {
    if (!equals_ignoring_case(rest_.substr(0, word.size()), word))
      return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool read_symbol(char symbol) {
    if (symbol != ' ')
      return take({&symbol, 1});
    rest_ = trim(rest_);
    return true;
  }

  bool read_digits(int& field, std::size_t width, int least, int most, bool needs_width = false) {
    std::size_t count = 0;
    for (field = 0; count < std::min(width, rest_.size()) && is_ascii_digit(rest_[count]); ++count)
      field = field * 10 + (rest_[count] - '0');
    rest_.remove_prefix(count);
    return count >= (needs_width || is_packed_ ? width : 1) && field >= least && field <= most;
  }

  bool read_name(int& field, std::span<const std::string_view> names, int first) {
    const auto found = std::ranges::find_if(
        names, [&](std::string_view name) { return take(name) || take(name.substr(0, 3)); });
    field = first + static_cast<int>(found - names.begin());
    return found != names.end();
  }

  bool read_fraction() {
    const auto digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    auto microseconds = std::string{digits.substr(0, 6)};
    microseconds.resize(6, '0');
    fraction_ = duration{std::stoi(microseconds)};
    return !digits.empty();
  }

  bool read_offset() {
    if (take("Z") || take("UTC") || take("GMT")) {
      offset_ = duration{};
      return true;
    }
    const int sign = take("-") ? -1 : take("+") ? 1 : 0;
    int hours = 0;
    int minutes = 0;
    if (sign == 0 || !read_digits(hours, 2, 0, 23, true))
      return false;
    if ((take(":") || (!rest_.empty() && is_ascii_digit(rest_[0]))) &&
        !read_digits(minutes, 2, 0, 59, true))
      return false;
    offset_ = std::chrono::minutes{sign * (hours * 60 + minutes)};
    return true;
  }

  bool read_zone_name() {
    abbreviation_ = {rest_.begin(), std::ranges::find_if_not(rest_, is_ascii_letter)};
    rest_.remove_prefix(abbreviation_.size());
    if (const auto name = to_upper(abbreviation_);
        !offset_ && (name == "UTC" || name == "GMT" || name == "Z"))
      offset_ = duration{};
    return !abbreviation_.empty();
  }

  bool read_field(char letter) {
    constexpr auto halves = std::to_array<std::string_view>({"AM", "PM"});
    switch (letter) {
    case 'Y':
      return read_digits(year_, 4, 1, 9999, true);
    case 'y': {
      const bool fits = read_digits(year_, 2, 0, 99, true);
      year_ += year_ < 69 ? 2000 : 1900;
      return fits;
    }
    case 'm':
      return read_digits(month_, 2, 1, 12);
    case 'b':
      return read_name(month_, english_months, 1);
    case 'd':
      return read_digits(day_, 2, 1, 31);
    case 'j':
      return read_digits(day_of_year_, 3, 1, 366);
    case 'a':
      return read_name(weekday_, english_weekdays, 0);
    case 'H':
      return read_digits(hour_, 2, 0, 23);
    case 'I':
      return read_digits(hour_, 2, 1, 12);
    case 'p':
      return read_name(half_, halves, 0);
    case 'M':
      return read_digits(minute_, 2, 0, 59);
    case 'S':
      return read_digits(second_, 2, 0, 60);
    case '.':
      return !take(".") || read_fraction();
    case 'f':
      return read_fraction();
    case 'z':
      return read_offset();
    case 'Z':
      return read_zone_name();
    default:
      return take("%");
    }
  }

  std::string_view rest_;
  bool is_packed_ = false;
  bool was_number_ = false;
  int year_ = 0;
  int month_ = 1;
  int day_ = 1;
  int day_of_year_ = 0;
  int weekday_ = -1;
  int hour_ = 0;
  int half_ = -1;
  int minute_ = 0;
  int second_ = 0;
  duration fraction_{};
  std::optional<duration> offset_;
  std::string_view abbreviation_;
};

} // namespace

std::optional<fault> check_time_layout(std::string_view format) {
  const auto layout = simplified_layout(format);
  std::string letters;
  for (auto at = layout.find('%'); at != std::string::npos; at = layout.find('%', at + 2)) {
    const auto conversion = leading_characters(std::string_view{layout}.substr(at), 2);
    if (conversion.size() != 2 ||
        conversion.find_first_not_of("%YymbdjaHIpMS.fzZ") != std::string::npos)
      return fault{fmt::format("`parse_time` cannot read `{}`", conversion)};
    letters += conversion[1];
  }
  const auto has = [&](std::string_view any) {
    return letters.find_first_of(any) != std::string::npos;
  };
  if (!has("Yy"))
    return fault{R"(`parse_time` takes unix, unix_ms, rfc2822, or a format with a year, such as )"
                 R"("%d/%m/%Y %H:%M")"};
  if (has("d") && !has("mb"))
    return fault{"the format has a day but no month; a month is `%m`, and minutes are `%M`"};
  if (has("j") && has("mbd"))
    return fault{"the format has both a day of the year and a month"};
  if (has("I") != has("p"))
    return fault{"`%I` and `%p` go together; an hour from 0 to 23 is `%H`"};
  if (std::ranges::count(letters, 'm') > 1 || (has("M") && !has("HI")))
    return fault{"a month is `%m`, and minutes are `%M` and need an hour"};
  return std::nullopt;
}

result<instant> read_time_in_layout(std::string_view text, std::string_view format,
                                    const cctz::time_zone& zone) {
  layout_reader reader{text};
  if (auto failure = reader.read(simplified_layout(format)))
    return *std::move(failure);
  return reader.time_in(zone);
}

result<instant> read_rfc2822_time(std::string_view text) {
  static const RE2 parts{R"(\s*([A-Za-z]{3},)?\s*(\d\d?\s+\w{3}\s+\d{4}\s+\d\d?:\d\d)(:\d\d)?)"
                         R"(\s+([-+]\d{4}|[A-Za-z]{1,3})\s*(?:\([^()]*\)\s*)?)"};
  constexpr auto offsets =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"UT", "+00"},
                                                                    {"EST", "-05"},
                                                                    {"EDT", "-04"},
                                                                    {"CST", "-06"},
                                                                    {"CDT", "-05"},
                                                                    {"MST", "-07"},
                                                                    {"MDT", "-06"},
                                                                    {"PST", "-08"},
                                                                    {"PDT", "-07"}});
  std::string weekday;
  std::string day_and_time;
  std::string seconds;
  std::string zone;
  if (!RE2::FullMatch({text.data(), text.size()}, parts, &weekday, &day_and_time, &seconds, &zone))
    return fault{"it is not like Mon, 4 Jan 2027 09:00:00 +0100"};
  for (const auto& [name, offset] : offsets)
    if (equals_ignoring_case(zone, name))
      zone = offset;
  return read_time_in_layout(
      fmt::format("{} {}{} {}", weekday, day_and_time, seconds.empty() ? ":00" : seconds, zone),
      weekday.empty() ? "%d %b %Y %T %z" : "%a, %d %b %Y %T %z", cctz::utc_time_zone());
}

} // namespace reeve
