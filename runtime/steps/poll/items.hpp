#pragma once

#include "runtime/run/runnable_step.hpp"

#include <array>

namespace reeve {

/// No Content and Not Modified. Both count as an empty list.
inline constexpr std::array statuses_without_list{204, 304};

/// The last step of a poll. It finds the list in what was read, and stores the items whose ids are
/// new for the automation to start. No definition can name this kind.
struct poll_items_step final : runnable_step {
  path reply; ///< From the top of the run's data.
  path items; ///< Within the reply.
  value_template id;
  script_group id_scripts;
  bool is_of_http = false;
  bool is_oldest_first = false;
  step_list no_steps; ///< Gives `id` a place in which `item` exists.

  [[nodiscard]] step_traits traits() const override {
    return {.is_instant = true, .nests = nesting::items};
  }
  [[nodiscard]] std::span<const step_list> lists() const override { return {&no_steps, 1}; }
  [[nodiscard]] const std::vector<step>& list_for(std::uint32_t /*index*/) const override {
    return no_steps.steps;
  }
  void begin(const active_step& step) const override;
};

} // namespace reeve
