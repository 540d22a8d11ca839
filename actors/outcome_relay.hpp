#pragma once

#include "runtime/kernel/carried_epochs.hpp"
#include "runtime/kernel/messages.hpp"

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace reeve {

/// The body of the refusal when a message has reached a node that did not decide it.
inline constexpr const char* node_went_away =
    "The node that had this request went away, so it may or may not have taken effect. With an "
    "Idempotency-Key it is safe to send again.";

/// Counts the outcomes that a node owes to runs, and takes an outcome to its run when the shard has
/// moved on since the call began. Safe on any thread.
class outcome_relay {
public:
  using work = std::function<void()>;

  struct routes {
    std::function<instant()> now;
    std::function<void(message)> send; ///< To the shard's owner, wherever that is.
    std::function<void(work)> try_later;
    std::function<void(work)> run_heavy;
  };

  explicit outcome_relay(routes given) : routes_(std::move(given)) {}

  /// Each `expect` is followed by one `settle` or one `carry`.
  void expect(shard_epoch began_in);
  void settle(shard_epoch began_in);
  /// Sends the outcome until its run has stored it, or until that has failed for two minutes or
  /// three nodes have gone away with it. A run ignores an outcome that comes twice.
  void carry(shard_epoch began_in, const run_id& run, call_finished finished, ticket_ptr ticket);

  /// The epochs that are owed an outcome, in order.
  [[nodiscard]] std::vector<shard_epoch> owed() const;
  [[nodiscard]] bool owes_any() const;

private:
  struct parcel {
    shard_epoch began_in;
    run_id run;
    call_finished finished;
    ticket_ptr ticket; ///< The call keeps its room on this node for as long as its outcome is here.
    instant failing_since = never;
    std::size_t nodes_gone = 0;
  };
  using parcel_ptr = std::shared_ptr<parcel>;

  void attempt(const parcel_ptr& one);
  void send_next_large();
  void send(const parcel_ptr& one, call_outcome outcome);
  void hear_back(const parcel_ptr& one, const response& given);

  routes routes_;
  mutable std::mutex mutex_;
  std::map<shard_epoch, std::size_t> owed_;
  /// A spooled outcome is in the memory of both nodes while it travels, so these take turns.
  std::deque<parcel_ptr> large_;
  std::size_t large_under_way_ = 0;
};

} // namespace reeve
