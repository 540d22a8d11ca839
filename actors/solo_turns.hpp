#pragma once

#include "runtime/kernel/context.hpp"

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace reeve {

/// Lets one run at a time work, of those on a node that are suspected of crashing it
/// (runtime/run/crash_loops.hpp). A turn ends on a timer whatever becomes of its run or its shard,
/// so none can hold up the others for good. Safe on any thread.
class solo_turns {
public:
  using outcome_listener = std::function<void(call_outcome)>;
  /// Every message must get a reply.
  using send_function = std::function<void(message sent)>;
  using later_function = std::function<void(duration pause, std::function<void()> work)>;

  solo_turns(send_function send, later_function later)
      : send_(std::move(send)), later_(std::move(later)) {}

  void ask(const effects::want_turn& wanted);
  void give_up(const run_id& run);
  /// Makes a call's reply wait until its run has a turn.
  outcome_listener in_turn(const run_id& run, duration length, outcome_listener done);

private:
  struct request {
    duration length{};
    /// Each passes a reply on to the run.
    std::vector<std::function<void()>> replies;
  };
  struct turn {
    run_id run;
    std::uint64_t number = 0;
    bool is_open = false; ///< It is stored, and its time is not up.
  };

  void begin_next();
  void take_response(turn begun, request asked, bool is_taken);
  void time_out(const turn& begun);
  void finish(std::uint64_t number);

  send_function send_;
  later_function later_;
  std::mutex mutex_;
  std::map<run_id, request> waiting_;
  /// Replies go first, since they take memory and the next crash would lose them. Both may name
  /// runs that wait no more.
  std::deque<run_id> order_of_replies_;
  std::deque<run_id> order_of_steps_;
  std::optional<turn> current_;
  std::uint64_t turns_ = 0;
  run_id last_logged_;
};

} // namespace reeve
