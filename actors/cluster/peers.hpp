#pragma once

#include "actors/cluster/switchboard.hpp"
#include "runtime/cluster/membership.hpp"

namespace reeve {

/// The other nodes, as the link's actor knows them.
struct peers {
  cluster_member self;
  node_link& link;
  switchboard board;
  membership cluster;

  /// The process of another node that owns the shard and is connected, or null.
  [[nodiscard]] const std::string* reachable_owner(shard_id shard) const {
    const auto* owner = cluster.owner_of(shard);
    return owner != nullptr && link.is_connected(owner->process) ? &owner->process : nullptr;
  }

  [[nodiscard]] std::vector<cluster_member> others() const {
    auto all = cluster.members;
    std::erase_if(all, [&](const cluster_member& one) { return one.process == self.process; });
    return all;
  }
};

} // namespace reeve
