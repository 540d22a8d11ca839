#pragma once

#include "runtime/kernel/carried_epochs.hpp"
#include "runtime/rows/row.hpp"

#include <array>
#include <set>
#include <vector>

/// The cluster's members, the owner of each shard, and each node's fair share of the shards.
namespace reeve {

struct cluster_member {
  std::string id;      ///< Stays with a data folder.
  std::string process; ///< New at each start.
  std::string address; ///< Empty if it takes no other nodes.
  std::string url;
  std::string version;
  std::string authority; ///< The fingerprint of the certificate authority that it trusts.
  instant started_at;
  bool draining = false;
  std::vector<shard_epoch> carried; ///< As in `carried_epochs`, in order.
};

struct shard_owner {
  std::string owner; ///< A member's id, or empty.
  std::uint64_t epoch = 0;
  /// Rises with each change to the workspaces that live in the shard.
  std::uint64_t workspace_cache_version = 0;
};

struct membership {
  std::vector<cluster_member> members; ///< By id.
  std::array<shard_owner, shard_count> shards;

  [[nodiscard]] const cluster_member* find(std::string_view id) const;
  [[nodiscard]] const cluster_member* owner_of(shard_id shard) const;
  [[nodiscard]] std::size_t shards_of(std::string_view id) const;
  [[nodiscard]] std::set<shard_epoch> carried() const;
  /// Whether a member other than this one would take shards.
  [[nodiscard]] bool has_other_ready(std::string_view id) const;
};

/// How many shards a member should own. It shares only with the processes that it can reach, since
/// it could not forward to the others.
std::size_t fair_share(const membership& cluster, std::string_view id,
                       const std::set<std::string>& reachable);

} // namespace reeve
