#include "actors/outcome_relay.hpp"

#include "runtime/calls/spooled_replies.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace reeve {
namespace {

/// After this the run stops waiting, and treats the call as it would after a crash.
constexpr duration patience_with_owner = std::chrono::minutes{2};
/// The outcome itself may be what makes them crash.
constexpr std::size_t most_nodes_gone = 3;
constexpr std::size_t most_large_at_once = 2;

call_outcome whole_or_lost(const call_outcome& outcome) {
  try {
    return unspooled(outcome);
  } catch (const std::exception& failure) {
    return call_failure{call_failure::kind::lost, failure.what(), true};
  }
}

} // namespace

void outcome_relay::expect(shard_epoch began_in) {
  const std::lock_guard lock{mutex_};
  ++owed_[began_in];
}

void outcome_relay::settle(shard_epoch began_in) {
  const std::lock_guard lock{mutex_};
  if (--owed_.at(began_in) == 0)
    owed_.erase(began_in);
}

std::vector<shard_epoch> outcome_relay::owed() const {
  const std::lock_guard lock{mutex_};
  std::vector<shard_epoch> epochs;
  epochs.reserve(owed_.size());
  for (const auto& [began_in, count] : owed_)
    epochs.push_back(began_in);
  return epochs;
}

bool outcome_relay::owes_any() const {
  const std::lock_guard lock{mutex_};
  return !owed_.empty();
}

void outcome_relay::carry(shard_epoch began_in, const run_id& run, call_finished finished,
                          ticket_ptr ticket) {
  attempt(std::make_shared<parcel>(parcel{began_in, run, std::move(finished), std::move(ticket)}));
}

void outcome_relay::attempt(const parcel_ptr& one) {
  if (!is_spooled(one->finished.outcome))
    return send(one, one->finished.outcome);
  {
    const std::lock_guard lock{mutex_};
    large_.push_back(one);
  }
  send_next_large();
}

void outcome_relay::send_next_large() {
  std::unique_lock lock{mutex_};
  if (large_.empty() || large_under_way_ == most_large_at_once)
    return;
  ++large_under_way_;
  auto next = std::move(large_.front());
  large_.pop_front();
  lock.unlock();
  routes_.run_heavy(
      [this, one = std::move(next)] { send(one, whole_or_lost(one->finished.outcome)); });
}

void outcome_relay::send(const parcel_ptr& one, call_outcome outcome) {
  const auto& finished = one->finished;
  routes_.send(run_message{one->run,
                           call_finished{finished.token, std::move(outcome), finished.was_cut},
                           {.reply = std::bind_front(&outcome_relay::hear_back, this, one)}});
}

void outcome_relay::hear_back(const parcel_ptr& one, const response& given) {
  if (is_spooled(one->finished.outcome)) {
    {
      const std::lock_guard lock{mutex_};
      --large_under_way_;
    }
    send_next_large();
  }
  if (given.code != response_code::unavailable)
    return settle(one->began_in);
  const auto now = routes_.now();
  one->failing_since = std::min(one->failing_since, now);
  if (given.body == node_went_away)
    ++one->nodes_gone;
  if (now - one->failing_since < patience_with_owner && one->nodes_gone < most_nodes_gone)
    return routes_.try_later([this, one] { attempt(one); });
  spdlog::error("the outcome of a call of {} cannot reach its node, so the call counts as cut off",
                to_string(one->run));
  settle(one->began_in);
}

} // namespace reeve
