#pragma once

#include "runtime/base/result.hpp"
#include "runtime/cluster/membership.hpp"
#include "storage/postgres_connection.hpp"

namespace reeve {

/// A node that has not renewed for this long, by the database's clock, can be expelled.
inline constexpr duration lease_time = std::chrono::seconds{6};

/// One node's lease, and the shards that it holds under it, on a connection of its own. A shard is
/// taken from a node only by deleting the node's row, so a renewal that succeeds proves that it
/// still has all of its shards. For one thread at a time; every method blocks and throws
/// `store_failure`.
class postgres_leases {
public:
  /// The store must have been opened.
  explicit postgres_leases(const std::string& url) : line_(url, {}) {}

  /// Returns the mark that identifies the cluster's shared folder. If there is none yet, it stores
  /// `proposed` as the mark.
  std::string files_mark(const std::string& proposed);

  /// Joins the cluster in place of any earlier process of the same node, unless this node is
  /// incompatible with those that are running. Raises the store's format to this release's.
  std::optional<fault> join(const cluster_member& self);
  /// Joins again after it was expelled. Does nothing while another process has its id.
  void rejoin(const cluster_member& self);
  void leave(const cluster_member& self);

  /// Renews this node's lease, and expels the nodes whose lease has run out. Returns false if this
  /// node has been expelled.
  bool renew(const cluster_member& self);
  membership look();

  /// Takes up to `count` shards that have no owner, and raises their epochs. False if it got none.
  bool take(const cluster_member& self, std::size_t count);
  void release(const cluster_member& self, std::span<const shard_id> shards);
  void set_draining(const std::string& id, bool draining);
  void set_carried(const cluster_member& self, const std::vector<shard_epoch>& epochs);

private:
  void put_out_expired();

  postgres::connection line_;
};

} // namespace reeve
