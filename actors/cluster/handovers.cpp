#include "actors/cluster/handovers.hpp"

#include <algorithm>
#include <vector>

namespace reeve {
namespace {

/// How long outgoing events and heavy decisions may hold up a shard's other work. Then they are
/// left to the next owner.
constexpr duration patience_with_slow_work = std::chrono::milliseconds{500};

} // namespace

void handovers::aim_at(std::size_t share) {
  std::vector<std::pair<std::size_t, shard_id>> by_calls;
  for (shard_id shard = 0; shard < shard_count; ++shard)
    if (host_->slot(shard).is_held() && !began_.contains(shard))
      by_calls.emplace_back(host_->slot(shard).calls.open(), shard);
  std::ranges::sort(by_calls);
  by_calls.resize(by_calls.size() - std::min(by_calls.size(), share));
  for (const auto& [calls, shard] : by_calls) {
    host_->drain(shard);
    began_[shard] = clock::now();
  }
}

void handovers::only_drain() {
  for (shard_id shard = 0; shard < shard_count; ++shard)
    host_->drain(shard);
}

bool handovers::advance() {
  const auto now = clock::now();
  bool any_went = false;
  for (shard_id shard = 0; shard < shard_count; ++shard) {
    const auto& slot = host_->slot(shard);
    const auto found = began_.find(shard);
    const bool is_wanted = found != began_.end();
    if (!is_wanted && slot.phase != shard_phase::ending)
      continue;
    host_->wind_down(shard, is_wanted && now < found->second + patience_with_slow_work);
    any_went = any_went || slot.phase == shard_phase::away;
    if (!slot.is_held())
      began_.erase(shard);
  }
  return any_went;
}

bool handovers::is_busy() const {
  for (shard_id shard = 0; shard < shard_count; ++shard)
    if (host_->slot(shard).phase == shard_phase::ending)
      return true;
  return !began_.empty();
}

} // namespace reeve
