#pragma once

#include "runtime/rows/row.hpp"

#include <compare>
#include <cstdint>
#include <mutex>
#include <set>
#include <tuple>

namespace reeve {

/// One spell in which a node held a shard.
struct shard_epoch {
  shard_id shard = 0;
  std::uint64_t epoch = 0;

  auto operator<=>(const shard_epoch&) const = default;
  static auto fields(auto& self) { return std::tie(self.shard, self.epoch); }
};

/// The past epochs whose calls some live node still carries: it has given the shard up, and will
/// send their outcomes to the new owner. Runs wait for such a call, and take any other call of a
/// past epoch to be cut off by a crash. Safe on any thread.
class carried_epochs {
public:
  [[nodiscard]] bool includes(shard_epoch wanted) const;
  [[nodiscard]] bool includes_any_of(shard_id shard) const;
  /// Returns the shards that have lost an epoch.
  std::set<shard_id> replace(std::set<shard_epoch> carried);

private:
  mutable std::mutex mutex_;
  std::set<shard_epoch> carried_;
};

} // namespace reeve
