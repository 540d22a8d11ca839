#include "actors/scripts/script_limits.hpp"

#include <fmt/core.h>

#include <ctime>

namespace reeve::scripts {

std::string describe_time_limit(duration limit, std::string_view subject) {
  return fmt::format(
      "{} used more than its limit of {} of CPU time{}", subject, format_duration(limit),
      limit < std::chrono::minutes{1} ? "; the step's `timeout` raises that, up to a minute"
                                      : ", which is the most that a step's `timeout` gives");
}

std::string describe_memory_limit() {
  return fmt::format("the script and its inputs need more than the limit of {} MB of memory",
                     task_memory / limits::megabyte);
}

duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + duration{time.tv_nsec / 1000};
}

} // namespace reeve::scripts
