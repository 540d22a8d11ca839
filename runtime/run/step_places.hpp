#pragma once

#include "runtime/run/run_state.hpp"

/// Which step, and which item, a name means at a place in a run.
namespace reeve {

struct step_place {
  const step* spec = nullptr;
  std::string address;      ///< Empty if the run did not get into the step around it.
  bool is_withheld = false; ///< A dry run did not get there, but a real one might have.
};

/// The step of that id, as the steps at `nest` see it. In a `repeat` that has ended, it is that of
/// the last round.
step_place locate_step(run_state& run, const std::vector<item_place>& nest, std::string_view id);

/// Where in `nest` the `item` is: that of the nearest `each`. None if there is no `each`.
std::optional<std::size_t> depth_of_item(run_state& run, const std::vector<item_place>& nest);

} // namespace reeve
