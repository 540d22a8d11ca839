#include "runtime/schedule/cron.hpp"

#include "runtime/base/text.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"

using namespace reeve;
using namespace reeve::fuzz;
using namespace std::chrono_literals;

namespace {

constexpr int slots_followed = 4;
/// Reaches past both ends of the years 1 to 9999.
constexpr std::int64_t most_seconds = 300'000'000'000;

void check_slot(const cron_schedule& schedule, instant after, instant next) {
  require(next > after, "the next slot is later");
  require(next.time_since_epoch() % 1s == 0s, "a slot is a whole second");
  for (const auto between : {after + (next - after) / 2, next - 1us})
    require(schedule.next_after(between) == next, "no slot is passed over");
}

/// Round a century's missing leap day, rare dates can come closer together.
bool in_this_century(instant time) {
  return time >= std::chrono::sys_days{2001y / 1 / 1} &&
         time < std::chrono::sys_days{2100y / 1 / 1};
}

} // namespace

int fuzz_cron(const std::uint8_t* data, std::size_t size) {
  const auto text = to_valid_utf8(as_text(data, size));
  std::string_view input = text;
  const auto expression = take_line(input);
  const auto zone = take_line(input);
  const auto schedule = cron_schedule::parse(expression, zone);
  if (!schedule) {
    require_readable(schedule.error().message);
    return 0;
  }
  require_readable(schedule->describe());
  const auto period = schedule->shortest_period();
  require(period >= 1min, "slots are at least a minute apart");

  instant after{std::chrono::seconds{number_or(input, 1'800'000'000) % most_seconds}};
  for (int count = 0; count < slots_followed; ++count) {
    const auto next = schedule->next_after(after);
    if (next == never) {
      require(!zone.empty() || !in_this_century(after), "a schedule that was accepted comes due");
      break;
    }
    check_slot(*schedule, after, next);
    if (count > 0 && zone.empty() && in_this_century(after) && in_this_century(next))
      require(next - after >= period, "no two slots are closer than the shortest period");
    after = next;
  }
  return 0;
}
