#pragma once

#include "actors/services.hpp"
#include "runtime/kernel/operations.hpp"

#include <memory>

namespace reeve {

/// The actors of one node. It hides CAF, which only its source file includes. Safe on any thread.
class actor_tree {
public:
  /// The threads behind `run_blocking`.
  static constexpr std::size_t reader_count = 3;

  /// `around` must outlive the tree. No actor calls it before it is given work, or after `stop`.
  static std::unique_ptr<actor_tree> make(services& around);
  virtual ~actor_tree() = default;

  /// Ends the actors and waits for them. Whatever is sent afterwards is dropped.
  virtual void stop() = 0;

  /// Hands a message to its actor, which is spawned if need be.
  virtual void route(message sent) = 0;
  virtual void expect_timer(shard_id shard, instant due) = 0;
  /// Makes the shard process its backlog from the beginning.
  virtual void read_backlog(shard_id shard) = 0;
  /// Has each of the shard's actors do `decider::pass_on_heavy`.
  virtual void pass_on_heavy_decisions(shard_id shard) = 0;
  /// Releases the shard's child actors. No message may be under way in the shard.
  virtual void dismiss_children(shard_id shard) = 0;

  [[nodiscard]] virtual std::size_t children_of(shard_id shard) const = 0;
  virtual void list_children(shard_id shard, std::size_t limit,
                             std::function<void(std::vector<actor_report>)> done) = 0;
  virtual void order_child(const actor_address& actor, actor_order what,
                           std::function<void(actor_inspection)> done) = 0;

  /// Runs work that does not block after a pause, unless the tree stops first.
  virtual void run_later(duration pause, std::function<void()> work) = 0;
  /// Runs work that blocks on the disk, on the first reader thread that is free.
  virtual void run_blocking(std::function<void()> work) = 0;
  /// As in `services`.
  virtual void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) = 0;
};

} // namespace reeve
