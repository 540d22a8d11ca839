#pragma once

#include "runtime/kernel/context.hpp"

namespace reeve {

class conflict_fence;
class deletion_fence;
class progress_watch;
class store;
class tracer;

/// What actors ask of the node around them. Every method is safe on any thread, and all but
/// `read_now` return at once; results come on other threads.
class services {
public:
  virtual ~services() = default;

  [[nodiscard]] virtual instant now() const = 0;
  [[nodiscard]] virtual shard_lease hold_on(shard_id shard) const = 0;
  /// False once the shard is lost. Then nothing that is decided for it can be stored.
  [[nodiscard]] virtual bool holds(shard_id shard) const = 0;
  [[nodiscard]] virtual std::size_t longest_key() const = 0;
  virtual node_context& node() = 0;
  virtual tracer& traces() = 0;
  virtual deletion_fence& fence_of(shard_id shard) = 0;
  virtual conflict_fence& conflicts_of(shard_id shard) = 0;
  /// Counts the messages that have been routed, until their actors have taken them.
  virtual progress_watch& actors_progress() = 0;
  /// Runs `then` once the disk has been measured again, within a second.
  virtual void after_next_look_at_disk(std::function<void()> then) = 0;

  /// Sends a message that comes from the shard's own rows. It gets 503 unless the shard is being
  /// served.
  virtual void send_from_backlog(message sent) = 0;
  /// Sends a message that follows from one which is still under way in the same shard.
  virtual void follow_up(message sent) = 0;
  /// Leaves a message that has had no effect to the shard's next owner.
  virtual void pass_on(message sent) = 0;

  /// Sees writes that are not yet durable.
  [[nodiscard]] virtual const transaction::peek_function& peek() const = 0;
  /// Slow reads, which see every batch submitted so far. If the store fails, the shard is lost and
  /// `done` gets nothing. Afterwards `peek` is likely to know the keys that were read.
  virtual void read(shard_id shard, wanted_rows wanted, std::function<void(fetched_rows)> done) = 0;

  /// Runs work on a heavy thread, in its owner's turn.
  virtual void run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) = 0;
  /// These two are for heavy threads, and throw `store_failure`. Scans see only durable rows.
  virtual fetched_rows read_now(wanted_rows wanted) = 0;
  virtual store& blobs() = 0;
  /// Ends a shard lease at once, and with it its calls.
  virtual void lose(shard_id shard, std::uint64_t epoch, const std::string& why) = 0;

  /// Commits a decision's batch, then carries out its effects, then replies. Every message that
  /// was sent ends in exactly one call of this, or of `pass_on`.
  virtual void conclude(const shard_lease& held, write_batch changes, std::vector<effect> effects,
                        response given, std::function<void(response)> reply) = 0;
};

} // namespace reeve
