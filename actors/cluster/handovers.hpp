#pragma once

#include "actors/shard_host.hpp"

#include <chrono>
#include <map>

namespace reeve {

/// Gives shards up. Their calls go on where they are, so a handover waits only for the messages
/// that are under way. Use it from one thread.
class handovers {
public:
  explicit handovers(shard_host& host) : host_(&host) {}

  /// Starts handovers so that the node ends up with no more than `share` shards.
  void aim_at(std::size_t share);
  /// Drains the shards of a node that leaves with nobody to take over. The node keeps serving
  /// requests until it stops.
  void only_drain();

  /// Moves handovers and lost shards along. True if a shard has become `away`.
  bool advance();
  /// Whether `advance` has more to do.
  [[nodiscard]] bool is_busy() const;

private:
  using clock = std::chrono::steady_clock;

  shard_host* host_;
  std::map<shard_id, clock::time_point> began_;
};

} // namespace reeve
