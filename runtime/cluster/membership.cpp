#include "runtime/cluster/membership.hpp"

#include <algorithm>

namespace reeve {

const cluster_member* membership::find(std::string_view id) const {
  const auto found = std::ranges::find(members, id, &cluster_member::id);
  return found == members.end() ? nullptr : &*found;
}

const cluster_member* membership::owner_of(shard_id shard) const {
  return find(shards.at(shard).owner);
}

std::size_t membership::shards_of(std::string_view id) const {
  return std::ranges::count(shards, id, &shard_owner::owner);
}

std::set<shard_epoch> membership::carried() const {
  std::set<shard_epoch> all;
  for (const auto& member : members)
    all.insert(member.carried.begin(), member.carried.end());
  return all;
}

bool membership::has_other_ready(std::string_view id) const {
  return std::ranges::any_of(
      members, [id](const cluster_member& other) { return other.id != id && !other.draining; });
}

std::size_t fair_share(const membership& cluster, std::string_view id,
                       const std::set<std::string>& reachable) {
  const auto* self = cluster.find(id);
  if (self == nullptr)
    return 0;
  // A drained node takes shards again if no other is ready, since otherwise nobody would serve.
  if (self->draining && cluster.has_other_ready(id))
    return 0;
  std::size_t sharers = 1;
  std::size_t rank = 0;
  for (const auto& other : cluster.members)
    if (other.id != id && other.draining == self->draining && reachable.contains(other.process)) {
      ++sharers;
      rank += other.id < id ? 1 : 0;
    }
  return shard_count / sharers + (rank < shard_count % sharers ? 1 : 0);
}

} // namespace reeve
