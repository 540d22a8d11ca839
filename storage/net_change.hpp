#pragma once

#include "storage/store.hpp"

namespace reeve {

/// The combined effect of a group of batches: erase these ranges, then change these rows, each only
/// once. It points into the batches.
struct net_change {
  explicit net_change(std::span<const fenced_batch> batches);

  std::vector<key_range> erased_ranges;
  std::map<std::string_view, const row_change*> rows;
  bool is_import = false;
};

} // namespace reeve
