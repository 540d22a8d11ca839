#pragma once

#include "runtime/calls/call_needs.hpp"
#include "runtime/policy/fair_pool.hpp"

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace reeve {

class call_pools;

/// Room for one call, which is given back when the ticket is destroyed. So a decision that is
/// dropped keeps none.
class call_ticket {
public:
  call_ticket(std::shared_ptr<call_pools> pools, const work_owner& owner, call_needs needs)
      : pools_(std::move(pools)), owner_(owner), needs_(std::move(needs)) {}
  ~call_ticket();
  call_ticket(const call_ticket&) = delete;
  call_ticket& operator=(const call_ticket&) = delete;

  [[nodiscard]] bool covers(const call_needs& wanted) const;

private:
  std::shared_ptr<call_pools> pools_;
  work_owner owner_;
  call_needs needs_;
};

using ticket_ptr = std::shared_ptr<const call_ticket>;

/// Shares out what a node's calls in flight hold, and keeps the runs that wait for their turn. None
/// of this is stored: a run whose shard is taken anew is resumed, and asks again. Make it with
/// `std::make_shared`. Safe on any thread.
class call_pools : public std::enable_shared_from_this<call_pools> {
public:
  using turn_handler = std::function<void(const run_id&, ticket_ptr)>;

  call_pools(std::size_t most_calls, std::size_t request_bytes);

  /// Null if the owner has its share of anything that the call needs.
  [[nodiscard]] ticket_ptr claim(const work_owner& owner, const call_needs& needs);

  /// The handler gets a ticket for the run once there is room. A run that is in line already keeps
  /// its place.
  void wait_in_line(const run_id& run, const work_owner& owner, call_needs needs);
  void leave_line(const run_id& run);
  /// Drops the places of all runs of that shard.
  void clear_line(shard_id shard);
  [[nodiscard]] bool is_in_line(const run_id& run) const;
  [[nodiscard]] std::size_t runs_waiting(automation_id automation) const;

  /// It runs on whichever thread made room, and must not block. It lasts until the handle is
  /// dropped, which waits for it to return.
  [[nodiscard]] std::shared_ptr<void> on_turn(turn_handler handler);

private:
  friend call_ticket;

  struct waiter {
    run_id run;
    std::uint64_t number = 0;
    call_needs needs;
  };
  struct place {
    std::uint64_t number = 0; ///< Of the run's `waiter`.
    bool wants_bytes = false;
  };
  struct destination {
    explicit destination(std::size_t capacity) : places(capacity) {}

    fair_pool places;
    fair_queue<waiter> line;
  };

  void give_back(const work_owner& owner, const call_needs& needs);
  /// Releases the lock while the handler runs.
  void hand_out_turns(std::unique_lock<std::mutex>& lock);

  // These need the lock.
  destination& destination_for(const call_needs& needs);
  void forget_if_unused(const std::string& name);
  [[nodiscard]] bool has_room(const destination& at, const work_owner& owner,
                              const call_needs& needs) const;
  ticket_ptr issue(destination& at, const work_owner& owner, call_needs needs);
  [[nodiscard]] bool is_waiting(const waiter& one) const;
  void stop_waiting(const run_id& run);
  /// False if nobody in that line can go.
  bool grant_next(destination& at);
  void grant_what_fits();

  mutable std::mutex mutex_;
  fair_pool calls_;
  fair_pool bytes_;
  std::unordered_map<std::string, destination> destinations_;
  /// The destinations that have a line, in the order of their turns.
  std::list<std::string> lines_;
  /// The `waiter` of a run that has left is dropped when it comes to the front of its line.
  std::map<run_id, place> waiting_;
  std::map<automation_id, std::size_t> waiting_by_automation_;
  std::map<automation_id, std::size_t> wanting_bytes_; ///< Those whose request is not small.
  std::atomic<bool> has_waiters_{false};
  std::uint64_t last_number_ = 0;
  std::vector<std::pair<run_id, ticket_ptr>> granted_;
  bool is_handing_out_ = false;

  std::mutex handler_mutex_;
  turn_handler handler_;
};

} // namespace reeve
