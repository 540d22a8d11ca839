#include "runtime/policy/memory_shares.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>

namespace reeve {

memory_shares shares_of(std::size_t limit, std::size_t cores) {
  constexpr std::size_t gigabyte = 1024 * limits::megabyte;
  // A call with small bodies takes about a quarter of this, with its connection and its run.
  constexpr std::size_t bytes_for_call = limits::megabyte / 4;
  const auto percent = [limit](std::size_t share) { return limit / 100 * share; };
  // A run's budget must not fall as the limit rises, so each further thread waits for enough room.
  const auto large_threads = std::clamp<std::size_t>(percent(35) / gigabyte, 1, cores);
  const auto medium_threads = std::max<std::size_t>(4, cores);
  return {.limit = limit,
          .large_work = std::min(percent(35), gigabyte),
          .medium_work = std::min(percent(8) / medium_threads, 128 * limits::megabyte),
          .parsed_values = percent(8),
          .definitions = percent(8),
          .run_memos = percent(3),
          .request_bodies = percent(10),
          .call_bodies = percent(8),
          .event_bodies = percent(2),
          .held_replies = percent(4),
          .pending_writes = percent(3),
          .store_caches = percent(10),
          .calls = std::clamp<std::size_t>(limit / bytes_for_call, 512, 16384),
          .large_threads = large_threads,
          .medium_threads = medium_threads};
}

} // namespace reeve
