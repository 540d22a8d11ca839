#pragma once

#include "runtime/policy/fair_pool.hpp"

#include <memory>
#include <mutex>

namespace reeve::api {

/// A `fair_pool` for what requests hold. Safe on any thread.
class request_pool {
public:
  explicit request_pool(std::size_t capacity, std::size_t slack = 0)
      : state_(std::make_shared<state>(capacity, slack)) {}

  /// Null if the owner has its share. Dropping the handle gives the amount back.
  [[nodiscard]] std::shared_ptr<void> claim(const work_owner& owner, std::size_t amount = 1);

private:
  struct state {
    state(std::size_t capacity, std::size_t slack) : pool(capacity, slack) {}

    std::mutex mutex;
    fair_pool pool;
  };

  std::shared_ptr<state> state_;
};

struct api_call;

/// Counts the request against its sender's share of those that are being handled, or refuses it.
void claim_pending_share(api_call& call);

/// Counts it as held open for the run instead. False if the run's automation has its share of
/// those. A caller who waits for a `respond` step claims it before the run starts, since that run
/// would otherwise reply to nobody.
[[nodiscard]] bool claim_held_share(api_call& call, const work_owner& owner);
[[noreturn]] void refuse_to_hold();

/// Counts an event's data until the handle is dropped, or refuses the request.
std::shared_ptr<void> claim_event_share(const api_call& call, const run_id& run, std::size_t bytes);

} // namespace reeve::api
