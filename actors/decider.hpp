#pragma once

#include "actors/gauges.hpp"
#include "actors/services.hpp"

#include <deque>
#include <vector>

namespace reeve {

class decider;
class heavy_decision;

/// What another thread has for a decider, such as the rows of a slow read.
struct decider_task {
  std::function<void(decider&)> run;
};

/// The inside of every actor under a shard: decides its messages one at a time, in order, and never
/// waits. A decision that needs a slow read is dropped, and made again when the rows have come. One
/// that needs much work or memory is dropped too, and made again on a heavy thread.
///
/// Meanwhile it reads ahead for the messages behind that one, so that a full mailbox does not take
/// a round trip for each. It keeps none of those rows. They only reach the store's cache, which
/// learns of every write and is emptied when the shard changes hands, so none can be stale.
class decider {
public:
  /// `post` must run the task in the actor's own context.
  decider(services& around, actor_gauges& gauges, std::function<void(decider_task)> post)
      : around_(&around), gauges_(&gauges), post_(std::move(post)) {}
  ~decider();
  decider(const decider&) = delete;
  decider& operator=(const decider&) = delete;

  void take(message sent);
  void forget();
  /// Abandons the decision that is with a heavy thread, if any. Its shard must be closing.
  void pass_on_heavy();

private:
  struct waiting_message {
    message own;
    std::uint64_t number = 0;
    bool is_reading = false;         ///< It is not decided until its one read has finished.
    bool was_hurried = false;        ///< By `pass_on_heavy`.
    std::shared_ptr<message> shared; ///< Takes the place of `own` once a heavy thread needs it.
    std::optional<disk_shortage> shortage;

    message& sent() { return shared ? *shared : own; }
  };

  void work();
  void try_first();
  /// Hands the first message's decision to the journal, or starts it over if it came too late.
  void conclude_first(context& ctx);
  /// Forgets what was read for the first message, so that `work` decides it from the start.
  void start_over();
  void give_up(const std::string& reason, error_cause cause);
  /// Ends the first message with no change.
  void refuse_first(response given);
  void finish_first(instant now);
  /// Counts the memo against the node's share, and drops it if that is used up.
  void account_for_memo();

  // In decider_reads.cpp.
  /// Reads what the message's decision has missed, and what it is going to miss.
  void read_for(waiting_message& one, wanted_rows missed = {});
  void read_ahead_again();
  void take_rows(std::uint64_t message_number, fetched_rows rows);

  // In decider_heavy.cpp.
  void hand_off(work_tier tier);
  void take_back(const std::shared_ptr<heavy_decision>& ended);
  /// Lets a request to stop the run pass the heavy work before it. False if none is waiting.
  bool put_stop_first();

  // In decider_room.cpp.
  /// Has the first message decided again without its steps, or refuses it, or sets it aside.
  void lack_room(const no_room& lack);
  void set_first_aside();
  void take_up_again();

  services* around_;
  actor_gauges* gauges_;
  std::function<void(decider_task)> post_;
  std::deque<waiting_message> waiting_;
  /// Results of calls that wait for room on the disk.
  std::vector<waiting_message> set_aside_;
  std::uint64_t taken_ = 0;
  /// The number of the first message whose miss leads to `read_ahead_again`.
  std::uint64_t next_look_ahead_ = 0;
  /// What the first message's decision has missed so far.
  fetched_rows rows_;
  /// A decision that is made again keeps its original time. New ids derive from the time, so with a
  /// new time it could ask for different rows for ever.
  std::optional<instant> began_;
  /// The count of the shard's `deletion_fence` when the decision began.
  std::uint64_t deletions_noted_ = 0;
  std::uint64_t changes_noted_ = 0; ///< The same for its `conflict_fence`.
  run_memo memo_;
  std::size_t memo_bytes_ = 0; ///< As the node has counted them.
  /// Results of calls and of scripts, and requests to resume, that are on their way here.
  std::ptrdiff_t expected_ = 0;
  /// The first message's decision, while it is with a heavy thread.
  std::shared_ptr<heavy_decision> heavy_;
  work_owner owner_;
};

template <class... Commands>
bool is_for_run(const message& sent) {
  const auto* to_run = std::get_if<run_message>(&sent);
  return to_run != nullptr && (std::holds_alternative<Commands>(to_run->command) || ...);
}

} // namespace reeve
