#pragma once

#include "runtime/kernel/engine.hpp"
#include "runtime/kernel/executor.hpp"
#include "storage/store.hpp"

namespace reeve {

/// The engine of one node: an actor for each shard, and under it one for each automation, run and
/// workspace that has something to do.
class actor_engine : public engine {
public:
  /// The first three members must outlive the engine.
  struct parts {
    store& rows;
    node_context& node;
    executor& calls;
    /// Called when the store has failed for good and the node should end. No later message gets a
    /// successful response.
    std::function<void(const std::string& why)> broke;
    std::string id = "node";
    std::string url;
  };

  /// A node that is alone with its store. Takes every shard, loads the workspaces, and resumes the
  /// runs that were at work. Throws `store_failure` and `unreadable_row`.
  static std::unique_ptr<actor_engine> start(parts given);

  /// After this call, runs begin no new step on this node and timers do not fire.
  virtual void begin_draining() = 0;
  /// Blocks while other nodes take its shards, for at most `patience`. Requests are still served.
  virtual void hand_over(duration /*patience*/) {}
  /// Blocks until the calls of all runs have ended, and their outcomes are with the runs. After
  /// `patience` it cuts them, and waits a few seconds more.
  virtual void finish_calls(duration patience) = 0;
  /// Blocks until no message or call is under way, or `patience` has passed. Returns true if the
  /// node became idle.
  virtual bool wait_until_idle(duration patience) = 0;
};

} // namespace reeve
