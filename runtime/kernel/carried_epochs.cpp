#include "runtime/kernel/carried_epochs.hpp"

#include <utility>

namespace reeve {

bool carried_epochs::includes(shard_epoch wanted) const {
  const std::lock_guard lock{mutex_};
  return carried_.contains(wanted);
}

bool carried_epochs::includes_any_of(shard_id shard) const {
  const std::lock_guard lock{mutex_};
  const auto first = carried_.lower_bound({shard, 0});
  return first != carried_.end() && first->shard == shard;
}

std::set<shard_id> carried_epochs::replace(std::set<shard_epoch> carried) {
  const std::lock_guard lock{mutex_};
  std::set<shard_id> shards;
  for (const auto& before : carried_)
    if (!carried.contains(before))
      shards.insert(before.shard);
  carried_ = std::move(carried);
  return shards;
}

} // namespace reeve
