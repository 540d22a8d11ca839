#pragma once

#include "actors/scripts/script_pool.hpp"

#include <array>

namespace reeve::scripts {

/// Each has workers of its own. A job begins in the first that its inputs fit, and a task that
/// needs more is run again in a later one.
enum class lane : std::uint8_t {
  quick, ///< A few milliseconds for each task, at the server's own priority.
  slow,  ///< A task's whole time, at low priority.
  large, ///< The same, with a task's whole memory.
};
inline constexpr std::array all_lanes{lane::quick, lane::slow, lane::large};

struct lane_size {
  std::size_t slots = 0; ///< How many workers may be busy.
  std::size_t slots_for_workspace = 0;
  std::size_t slots_for_automation = 0;
  std::size_t heap_bytes = 0;   ///< Of each worker.
  std::size_t worker_bytes = 0; ///< What a busy worker counts for.
  std::size_t total_bytes = 0;  ///< For its busy and idle workers together.
};

lane_size size_of_lane(lane which, const script_pool_options& options);

/// For the large results that the server holds.
std::size_t share_for_results(const script_pool_options& options);

} // namespace reeve::scripts
