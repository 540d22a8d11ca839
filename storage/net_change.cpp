#include "storage/net_change.hpp"

namespace reeve {

net_change::net_change(std::span<const fenced_batch> batches) {
  for (const auto& batch : batches) {
    is_import |= batch.is_import;
    for (const auto& range : batch.changes->erased_ranges) {
      rows.erase(rows.lower_bound(range.first), rows.lower_bound(std::max(range.first, range.end)));
      erased_ranges.push_back(range);
    }
    for (const auto& [key, change] : batch.changes->rows)
      rows.insert_or_assign(key, &change);
  }
}

} // namespace reeve
