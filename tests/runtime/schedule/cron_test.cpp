#include "runtime/base/json.hpp"
#include "runtime/schedule/cron.hpp"
#include "runtime/schedule/zone.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <bitset>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>

namespace reeve {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using table = std::initializer_list<std::pair<std::string, std::string>>;

template <class T>
std::string refusal(const result<T>& outcome) {
  return outcome ? "accepted" : outcome.error().message;
}

TEST_CASE("Schedules fire at the times in cron.jsonl", "[cron]") {
  std::ifstream file{REEVE_SOURCE_DIR "/tests/runtime/schedule/cron.jsonl"};
  REQUIRE(file.is_open());
  for (std::string line; std::getline(file, line);) {
    INFO(line);
    const auto row = *parse_json(line);
    const auto cron = cron_schedule::parse(text_member(row, "cron"), text_member(row, "timezone"));
    REQUIRE(static_cast<bool>(cron) == (member(row, "refused") == nullptr));
    if (!cron)
      continue;
    auto time = *parse_time(text_member(row, "after"));
    for (const auto& expected : row.at("times").as_array()) {
      time = cron->next_after(time);
      CHECK(format_time(time) == to_display(expected));
    }
  }
}

TEST_CASE("Rare slots are found, and time has an end", "[cron]") {
  const auto next = [](const char* expression, const char* after) {
    return format_time(cron_schedule::parse(expression, "UTC")->next_after(*parse_time(after)));
  };
  CHECK(next("0 0 29 2 *", "2096-03-01") == "2104-02-29T00:00:00Z");
  CHECK(next("0 0 29 2 */7", "2088-03-01") == "2128-02-29T00:00:00Z");
  CHECK(next("0 0 31 2 mon", "2027-01-01") == "2027-02-01T00:00:00Z");
  CHECK(next("* * * * *", "2027-01-01T00:00:59.999Z") == "2027-01-01T00:01:00Z");
  CHECK(cron_schedule::parse("@yearly", "")->next_after(*parse_time("9999-06-01")) == never);
  CHECK(cron_schedule::parse("@hourly", "")->next_after(never) == never);
}

TEST_CASE("A bad expression is refused with the way to mend it", "[cron]") {
  for (const auto& [expression, hint] : table{
           {"", "five fields"},
           {"5/15 * * * *", "`5-59/15`"},
           {"*/0 * * * *", "step"},
           {"0 22-2 * * *", "`22-23,0-2`"},
           {"0 0 ? * 1", "`*` in place of `?`"},
           {"0 0 L * *", "from 1 to 31"},
           {"0 0 * * monday", "write `mon`"},
           {"1,,2 * * * *", "empty"},
           {"0 0 30 2 *", "never comes"},
           {"@reboot", "unknown macro"},
       })
    CHECK_THAT(refusal(cron_schedule::parse(expression, "UTC")), Contains(hint));
}

TEST_CASE("Zones go by their IANA names, in any letter case", "[cron]") {
  CHECK(*canonical_zone("america/new_YORK") == "America/New_York");
  CHECK(*canonical_zone("utc") == "UTC");
  for (const char* name : {"../x", "localtime", "/usr/share/zoneinfo/UTC", "posixrules", "Europe",
                           "right/UTC", "Europe/../UTC", "libc:localtime", "+01:00"})
    CHECK_THAT(refusal(canonical_zone(name)), Contains("unknown time zone"));
  CHECK_THAT(refusal(canonical_zone("Europe/Dubln")), Contains("mean `Europe/Dublin`"));
  CHECK_THAT(refusal(canonical_zone("new york")), Contains("mean `America/New_York`"));
}

TEST_CASE("The shortest period is the least time between two slots", "[cron]") {
  for (const auto& [expression, period] : table{{"* * * * *", "1m"},
                                                {"*/35 * * * *", "25m"},
                                                {"0,59 9 * * *", "59m"},
                                                {"0 1,23 * * *", "2h"},
                                                {"0 1,23 * * 1", "22h"},
                                                {"0 0 */2 * *", "1d"},
                                                {"@weekly", "7d"},
                                                {"@monthly", "4w"}})
    CHECK(format_duration(cron_schedule::parse(expression, "")->shortest_period()) == period);
}

TEST_CASE("Schedules are described in plain English", "[cron]") {
  CHECK(cron_schedule::parse("0 9 * * 1-5", "europe/dublin")->describe() ==
        "At 09:00, Monday to Friday (Europe/Dublin)");
  for (const auto& [expression, words] : table{
           {"* * * * *", "Every minute"},
           {"*/15 * * * *", "Every 15 minutes"},
           {"*/35 * * * *", "Every hour at :00 and :35"},
           {"*/90 * * * *", "Every hour"},
           {"0 */6 * * *", "Every 6 hours"},
           {"0 */5 * * *", "Every 5 hours from 00:00 to 20:00"},
           {"30 9-17 * * fri-sun", "Every hour from 09:30 to 17:30, Friday to Sunday"},
           {"*/10 9-17 * * *", "Every 10 minutes from 09:00 to 17:50"},
           {"*/10 9,14-16 * * *", "Every 10 minutes during hours 09 and 14 to 16"},
           {"0 9,17 * * 6,0", "At 09:00 and 17:00, on Saturday and Sunday"},
           {"@daily", "At 00:00, every day"},
           {"@yearly", "At 00:00, on the 1st of January"},
           {"0 0 * 6-8 *", "At 00:00, every day in June to August"},
           {"0 0 1,12,22 * *", "At 00:00, on the 1st, 12th and 22nd of the month"},
           {"0 0 13 * 5", "At 00:00, on the 13th of the month and also on Friday"},
           {"0 0 1-31 * 5", "At 00:00, every day"},
           {"0 0 */2 * 1", "At 00:00, on every 2nd day from the 1st to the 31st of the month, but "
                           "only on Monday"},
       })
    CHECK(cron_schedule::parse(expression, "UTC")->describe() == words + " (UTC)");
  for (const auto& preset : schedule_presets())
    CHECK(cron_schedule::parse(preset.cron, "UTC"));
}

/// Minutes since 1970, in UTC or on a wall clock.
using minute_count = std::int64_t;
constexpr minute_count day_minutes = 1'440;

/// Reads wall clocks through the C library, so that the oracle shares nothing with cctz.
class libc_zone {
public:
  explicit libc_zone(std::string_view name) {
    if (const char* before = std::getenv("TZ"))
      before_ = before;
    setenv("TZ", fmt::format(":{}", name).c_str(), 1);
    tzset();
  }
  libc_zone(const libc_zone&) = delete;
  libc_zone& operator=(const libc_zone&) = delete;
  ~libc_zone() {
    if (before_)
      setenv("TZ", before_->c_str(), 1);
    else
      unsetenv("TZ");
    tzset();
  }

  [[nodiscard]] minute_count offset_at(minute_count time) const {
    const std::time_t seconds = time * 60;
    std::tm wall{};
    localtime_r(&seconds, &wall);
    return wall.tm_gmtoff / 60;
  }

  /// The hour after each change of offset in the year.
  [[nodiscard]] std::vector<minute_count> transitions_in(int year) const {
    const std::chrono::sys_days first = std::chrono::year{year} / 1 / 1;
    const minute_count start = first.time_since_epoch() / 1min;
    std::vector<minute_count> found;
    for (auto week = start; week < start + 366 * day_minutes; week += 7 * day_minutes) {
      const auto offset = offset_at(week);
      if (offset == offset_at(week + 7 * day_minutes))
        continue;
      auto hour = week;
      while (offset_at(hour) == offset)
        hour += 60;
      found.push_back(hour);
    }
    return found;
  }

private:
  std::optional<std::string> before_;
};

/// A random schedule as text, and as the values that the text stands for.
struct drawn_schedule {
  std::string text;
  std::bitset<60> minutes, hours, weekdays;
  bool wild = false;

  /// `near` is an hour at which the clocks change.
  drawn_schedule(std::mt19937& random, std::size_t near) {
    draw(random, minutes, 60, 15 * (random() % 4), 13);
    draw(random, hours, 24, (near + 22 + random() % 4) % 24, 1);
    const bool times_are_wild = wild;
    text += "* * ";
    draw(random, weekdays, 7, 0, 1);
    wild = times_are_wild;
  }

  [[nodiscard]] bool matches(minute_count wall) const {
    const auto count = static_cast<std::size_t>(wall);
    return minutes[count % 60] && hours[count / 60 % 24] && weekdays[(count / day_minutes + 4) % 7];
  }

private:
  void draw(std::mt19937& random, std::bitset<60>& values, std::size_t size, std::size_t likely,
            std::size_t least_step) {
    if (random() % 4 == 0) {
      const auto step = least_step + random() % 3;
      for (std::size_t value = 0; value < size; value += step)
        values.set(value);
      // A step over the days of the week may also reach 7, which is the Sunday already set.
      text += fmt::format("*/{} ", step);
      wild = true;
      return;
    }
    const auto other = random() % size;
    values.set(likely).set(other);
    text += fmt::format("{},{} ", likely, other);
  }
};

/// Wakes every minute, as cronie's daemon does. `walls[i]` is the wall clock at `start + i`.
std::vector<minute_count> oracle_slots(const drawn_schedule& cron, minute_count start,
                                       const std::vector<minute_count>& walls) {
  std::vector<minute_count> slots;
  auto latest_seen = walls.front();
  for (std::size_t index = 1; index < walls.size(); ++index) {
    const auto wall = walls[index];
    if (std::abs(wall - walls[index - 1] - 1) > 180)
      latest_seen = wall - 1;
    bool fires = cron.wild && cron.matches(wall);
    for (; latest_seen < wall; ++latest_seen)
      fires = fires || (!cron.wild && cron.matches(latest_seen + 1));
    if (fires)
      slots.push_back(start + static_cast<minute_count>(index));
  }
  return slots;
}

/// Empty if `next_after` agrees with the oracle, asked at each slot and at times in between.
std::string find_disagreement(const cron_schedule& cron, const std::vector<minute_count>& slots,
                              minute_count start, minute_count end, std::mt19937& random) {
  auto asked = slots;
  for (auto time = start; time < end; time += 1 + static_cast<minute_count>(random() % 120))
    asked.push_back(time);
  for (const auto time : asked) {
    const instant after{time * 1min + (random() % 2) * 30s};
    const auto expected = std::ranges::upper_bound(slots, time);
    const auto next = cron.next_after(after);
    if (expected == slots.end() ? next < instant{end * 1min} : next != instant{*expected * 1min})
      return fmt::format("after {} it gives {}", format_time(after), format_time(next));
  }
  return {};
}

void check_around(const libc_zone& zone, std::string_view name, minute_count middle,
                  std::mt19937& random) {
  const auto start = middle - 6 * minute_count{60};
  const auto end = middle + 6 * minute_count{60};
  std::vector<minute_count> walls;
  for (auto time = start; time < end; ++time)
    walls.push_back(time + zone.offset_at(time));
  const auto hour = static_cast<std::size_t>((middle + zone.offset_at(middle)) / 60 % 24);
  for (int round = 0; round < 8; ++round) {
    const drawn_schedule drawn{random, hour};
    const auto disagreement =
        find_disagreement(*cron_schedule::parse(drawn.text, name),
                          oracle_slots(drawn, start, walls), start, end, random);
    if (!disagreement.empty())
      FAIL(drawn.text << "in " << name << ": " << disagreement);
  }
}

TEST_CASE("Every zone agrees with a minute-by-minute oracle around its transitions", "[cron]") {
  constexpr unsigned seed = 20'270'314;
  INFO("seed " << seed);
  std::mt19937 random{seed};
  const auto year_from = [&random](int first, unsigned count) {
    return first + static_cast<int>(random() % count);
  };
  REQUIRE(zone_names().size() > 400);
  int transitions_past_2037 = 0;
  for (const auto name : zone_names()) {
    const libc_zone zone{name};
    // In 2011 Samoa skipped a whole day.
    for (const int year : {year_from(1980, 46), 2011, 2027, year_from(2038, 500)}) {
      for (const auto transition : zone.transitions_in(year)) {
        check_around(zone, name, transition, random);
        transitions_past_2037 += year > 2037 ? 1 : 0;
      }
    }
    check_around(zone, name, 30'000'000 + static_cast<minute_count>(random() % 9'000'000), random);
  }
  CHECK(transitions_past_2037 > 200);
}

} // namespace
} // namespace reeve
