#pragma once

#include "actors/conflict_fence.hpp"
#include "actors/deletion_fence.hpp"
#include "actors/gauges.hpp"
#include "actors/in_flight_calls.hpp"

namespace reeve {

/// A shard lease goes through these in order. A loss goes straight to `ending`.
enum class shard_phase : std::uint8_t {
  away,
  opening, ///< Only outbox messages are let in, so that none is overtaken.
  serving,
  draining, ///< Runs begin no step and timers do not fire.
  closing,  ///< No message is let in, so that those under way run out.
  ending,   ///< Nothing more can be stored. What is under way fails.
};

/// This node's state for one shard, whether or not it holds the shard. The epoch changes only while
/// nothing is under way.
struct shard_slot {
  std::atomic<shard_phase> phase{shard_phase::away};
  std::atomic<std::uint64_t> epoch{0};
  std::atomic<instant> since;
  std::atomic<bool> was_lost{false};

  /// The node has cut the calls of the epochs up to this one.
  std::atomic<std::uint64_t> cut_through{0};

  /// Messages that are not yet concluded.
  std::atomic<std::size_t> under_way{0};
  /// Calls in flight. They go on when the shard is handed over.
  in_flight_calls::call_set calls;
  /// Outgoing events in flight. They do not count as load, or receivers that hang could make the
  /// node refuse new work.
  in_flight_calls::call_set dispatches;
  rate_meter decided;
  deletion_fence fence;
  conflict_fence conflicts;

  [[nodiscard]] bool is_held() const {
    const auto now = phase.load();
    return now != shard_phase::away && now != shard_phase::ending;
  }
  [[nodiscard]] bool is_open() const {
    const auto now = phase.load();
    return now != shard_phase::away && now < shard_phase::closing;
  }
  bool move(shard_phase from, shard_phase to) { return phase.compare_exchange_strong(from, to); }
};

} // namespace reeve
