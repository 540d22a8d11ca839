#pragma once

#include "runtime/base/work.hpp"
#include "runtime/kernel/messages.hpp"
#include "runtime/kernel/node.hpp"
#include "runtime/policy/fair_queue.hpp"
#include "runtime/policy/permit.hpp"

namespace reeve {

/// Both run on any thread, must not block, and may come once more while the watch is being dropped.
struct run_follower {
  /// After each commit that touches the run.
  std::function<void()> changed;
  /// If set, gets a model's answer while it is being written. None of it is stored yet.
  std::function<void(std::string_view step, std::string_view text)> text;
  /// Whether `changed` is needed after a commit that leaves the run `running`, and holds no reply.
  bool follows_steps = true;
};

class operations;

/// What the gateway knows of the actors and the store. Safe on any thread.
class engine {
public:
  virtual ~engine() = default;

  /// Returns at once. Messages from one thread to one actor keep their order.
  virtual void send(message sent) = 0;

  [[nodiscard]] virtual instant now() const = 0;

  /// Whether to refuse new work for now.
  [[nodiscard]] virtual bool overloaded() const = 0;

  /// Durable rows only. Reads block, and throw if the store fails.
  virtual row_source& rows() = 0;

  /// Runs work on large data on a thread of low priority, in its owner's turn. Past the memory of
  /// the large tier its code throws `resource_limit`, which it must catch. The medium tier waits
  /// less, and is for work whose input shows that it stays within `memory_shares::medium_work`.
  virtual void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) = 0;

  /// Blocks. Keep the pin until the messages that name the blobs have their responses.
  [[nodiscard]] virtual blob_pin write_blobs(const new_blobs& made) = 0;

  virtual node_context& node() = 0;
  virtual operations& admin() = 0;

  /// Lasts until the handle is dropped.
  [[nodiscard]] virtual std::shared_ptr<void> watch(const run_id& run, run_follower watcher) = 0;

  /// Makes a call that belongs to no run. `done` runs on any thread, and must not block.
  virtual void execute(permit allowed, std::function<void(call_outcome)> done) = 0;
};

} // namespace reeve
