#pragma once

#include "runtime/kernel/executor.hpp"
#include "runtime/kernel/messages.hpp"
#include "runtime/policy/disk_marks.hpp"
#include "tests/simulation/disk.hpp"

#include <set>

namespace reeve::simulation {

class node;

/// One to three nodes on one disk. Each is a real `shard_host` with its journal; the leases and the
/// network between them are played here.
class site {
public:
  /// Gives the executor through which a process calls out.
  using executor_maker = std::function<std::unique_ptr<executor>(std::shared_ptr<process>)>;

  /// Only `shards` are served, so that a takeover costs little.
  site(stage& play, disk& shared, std::set<shard_id> shards, executor_maker make_executor);
  ~site();

  /// To any node, as a client would. The reply may never come.
  void send(message sent);
  /// Kills, stops, freezes, hands a shard over, fills the disk for a while, or steps a clock.
  void cause_fault();
  /// Prefers a shard that has a call in flight.
  void hand_over();

  /// True time.
  [[nodiscard]] instant now() const { return began_at_ + play_->elapsed(); }
  /// How many UTC days the nodes' clocks can have shown.
  [[nodiscard]] std::int64_t days_shown() const;
  /// Every shard is served, and no message, call or script is under way.
  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] std::size_t live_actors() const;

private:
  friend node;

  void start(std::size_t place);
  void kill(node& victim);
  void poison(node& victim);
  void freeze(node& victim);
  void stop(node& victim);
  void fill_disk();
  void forward(node& from, message sent);
  void tend_soon();
  /// Both are false while there is more to do.
  bool tell_of_carried_calls();
  bool tend(shard_id shard);
  [[nodiscard]] node* owner_of(shard_id shard) const;

  stage* play_;
  disk* disk_;
  std::set<shard_id> shards_;
  executor_maker make_executor_;
  instant began_at_;
  duration furthest_clock_{};
  disk_space space_{.free = 1U << 30U, .total = 1U << 30U};
  /// Null while that node is down.
  std::vector<std::unique_ptr<node>> nodes_;
  std::map<shard_id, std::size_t> leases_;
  bool is_tending_planned_ = false;
  std::size_t poisoned_after_faults_ = 0;
};

} // namespace reeve::simulation
