#pragma once

#include "actors/services.hpp"

#include <memory>

namespace reeve {

/// The actors of one node. This is the seam to CAF, which only its source file includes.
/// Safe on any thread.
class actor_tree {
public:
  /// `around` must outlive the tree. No actor calls it before `start`, or after `stop`.
  static std::unique_ptr<actor_tree> make(services& around);
  virtual ~actor_tree() = default;

  /// Has each shard work off its backlog.
  virtual void start() = 0;
  /// Ends the actors and waits for them. Whatever is sent afterwards is dropped.
  virtual void stop() = 0;

  /// Hands a message to its actor, which is spawned if need be.
  virtual void route(message sent) = 0;
  virtual void expect_timer(shard_id shard, instant due) = 0;
  /// Runs work that blocks on the disk, on a thread that is there for that.
  virtual void run_blocking(std::function<void()> work) = 0;
};

} // namespace reeve
