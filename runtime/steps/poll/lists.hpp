#pragma once

#include "runtime/records/poll.hpp"
#include "runtime/steps/each/item_lists.hpp"
#include "runtime/steps/poll/items.hpp"

/// Finds a poll's list in what its earlier steps gave.
namespace reeve {

struct polled_list {
  item_list items; ///< As they came.
  bool was_paged = false;
  bool has_more = false; ///< The service has items beyond these.
  std::optional<instant> service_time;
};

result<polled_list> find_polled_list(const active_step& step, const poll_items_step& rule);

} // namespace reeve
