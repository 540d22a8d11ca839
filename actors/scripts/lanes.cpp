#include "actors/scripts/lanes.hpp"

#include "actors/scripts/script_limits.hpp"

#include <algorithm>

namespace reeve::scripts {

lane_size size_of_lane(lane which, const script_pool_options& options) {
  constexpr std::size_t least_heap = 16 * limits::megabyte;
  constexpr std::size_t most_heap = 64 * limits::megabyte;
  const auto percent = [&](std::size_t share) { return options.memory_limit / 100 * share; };
  // Beside its heap, a worker has inputs and results as text, and the pages that it has saved.
  const auto with_extras = [](std::size_t heap) { return 2 * heap; };

  // A third of these are quick. The others mostly wait for a core, so there are more of them.
  const auto ordinary = std::clamp<std::size_t>(percent(20) / with_extras(least_heap) / 3, 2,
                                                std::max<std::size_t>(2, options.cores)) *
                        3;
  lane_size size;
  if (which == lane::large) {
    size.heap_bytes = task_memory;
    size.slots = std::clamp<std::size_t>(options.memory_limit / 4 / with_extras(task_memory), 1,
                                         std::max<std::size_t>(2, options.cores));
  } else {
    size.heap_bytes = std::clamp(percent(20) / with_extras(ordinary), least_heap, most_heap);
    size.slots = which == lane::quick ? ordinary / 3 : ordinary / 3 * 2;
  }
  size.slots_for_automation = std::max<std::size_t>(1, size.slots / 2);
  size.slots_for_workspace = size.slots > 2 ? size.slots - 1 : size.slots;
  size.worker_bytes = with_extras(size.heap_bytes);
  // The rest lets more workspaces keep an idle worker.
  size.total_bytes = size.slots * size.worker_bytes + (which == lane::quick ? percent(4) : 0);
  return size;
}

std::size_t share_for_results(const script_pool_options& options) {
  return options.memory_limit / 100 * 4;
}

} // namespace reeve::scripts
