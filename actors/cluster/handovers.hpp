#pragma once

#include "actors/shard_host.hpp"

namespace reeve {

/// Gives shards up without cutting off a call. A shard that does not fall quiet in time is served
/// again, and tried later, since its other runs stand still meanwhile. For one thread.
class handovers {
public:
  explicit handovers(shard_host& host) : host_(&host) {}

  /// Begins or ends as many handovers as leave the node with `share` shards. One that is `leaving`
  /// gives none of them up again.
  void aim_at(std::size_t share, bool leaving);
  /// For a node that leaves with nobody to take over: it serves requests to the last.
  void only_drain();

  /// Moves handovers and lost shards along. True if a shard has become `away`.
  bool tend();
  /// Whether `tend` has more to do.
  [[nodiscard]] bool is_busy() const;

private:
  using clock = std::chrono::steady_clock;

  struct attempt {
    clock::time_point began;
    clock::time_point deadline;
  };

  shard_host* host_;
  std::map<shard_id, attempt> under_way_;
  std::array<clock::time_point, shard_count> not_before_{};
};

} // namespace reeve
