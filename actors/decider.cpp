#include "actors/decider.hpp"

#include "actors/conflict_fence.hpp"
#include "actors/deletion_fence.hpp"
#include "actors/heavy_decision.hpp"
#include "actors/tracer.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace reeve {
namespace {

std::ptrdiff_t follow_ups(const std::vector<effect>& effects) {
  return std::count_if(effects.begin(), effects.end(), [](const effect& one) {
    // A run that waits for room may wait long, so its actor does not stay for that.
    const auto* resume = std::get_if<effects::resume>(&one);
    return std::holds_alternative<effects::start_call>(one) ||
           std::holds_alternative<effects::evaluate>(one) ||
           (resume != nullptr && !resume->room_wanted);
  });
}

} // namespace

decider::~decider() {
  if (heavy_)
    heavy_->abandon();
  forget();
}

void decider::take(message sent) {
  auto& added = waiting_.emplace_back(waiting_message{std::move(sent), ++taken_});
  if (waiting_.size() == 1 ||
      (heavy_ && is_for_run<cancel_run, supersede_run, stop_child>(added.sent()) &&
       put_stop_first()))
    work();
  else
    read_for(added);
}

void decider::forget() {
  memo_ = {};
  account_for_memo();
}

void decider::work() {
  gauges_->state = actor_state::deciding;
  while (!waiting_.empty() && !waiting_.front().is_reading && !heavy_)
    try_first();
  gauges_->state = heavy_              ? actor_state::deciding
                   : !waiting_.empty() ? actor_state::reading
                   : expected_ > 0     ? actor_state::calling
                                       : actor_state::idle;
}

void decider::try_first() {
  auto& sent = waiting_.front().sent();
  const auto held = around_->hold_on(shard_of(sent));
  if (!around_->holds(held.shard))
    return refuse_first({.code = response_code::unavailable});
  if (!began_) {
    began_ = around_->now();
    deletions_noted_ = around_->fence_of(held.shard).deletions();
    changes_noted_ = around_->conflicts_of(held.shard).changes();
  }
  context ctx{transaction{around_->peek(), rows_}, *began_, held, around_->node(), memo_};
  ctx.shortage = waiting_.front().shortage;
  try {
    const work_meter light;
    decide_and_check(ctx, sent, around_->longest_key());
  } catch (missing_rows& wanted) {
    read_for(waiting_.front(), std::move(wanted));
    return read_ahead_again();
  } catch (const needs_tier& need) {
    owner_ = ctx.owner;
    return hand_off(need.tier);
  } catch (const no_room& lack) {
    return lack_room(lack);
  } catch (const std::exception& failure) {
    return give_up(failure.what(), error_cause::step_error);
  }
  conclude_first(ctx);
}

void decider::conclude_first(context& ctx) {
  auto& sent = waiting_.front().sent();
  const auto coming = std::holds_alternative<run_message>(sent) ? follow_ups(ctx.effects) : 0;
  const auto submit = [&] {
    if (around_->traces().is_on())
      around_->traces().record(sent, ctx, around_->now());
    around_->conclude(ctx.lease, std::move(ctx.rows.batch()), std::move(ctx.effects),
                      std::move(ctx.reply), std::move(envelope_of(sent).reply));
  };
  const auto submit_unless_deleted = [&] {
    return around_->fence_of(ctx.lease.shard)
        .pass(sent, ctx.rows.batch(), deletions_noted_, submit);
  };
  if (!around_->conflicts_of(ctx.lease.shard)
           .pass(ctx.shared, changes_noted_, submit_unless_deleted))
    return start_over();
  finish_first(ctx.now);
  expected_ += coming;
}

void decider::start_over() {
  rows_ = {};
  memo_ = {};
  began_.reset();
}

/// The decision left no trace, so the actor can go on with its next message.
void decider::give_up(const std::string& reason, error_cause cause) {
  auto& sent = waiting_.front().sent();
  if (around_->fence_of(shard_of(sent)).is_overtaken(sent, deletions_noted_))
    return start_over();
  memo_ = {};
  const bool is_durable = envelope_of(sent).is_durable();
  // Nobody will send these messages again, so the run would hang if they were dropped.
  if (is_for_run<resume_run, call_finished, scripts_finished, begin_turn>(sent) ||
      (std::holds_alternative<run_message>(sent) && is_durable))
    around_->follow_up(run_message{std::get<run_message>(sent).to, abandon_run{reason, cause}});
  const auto body = "Reeve could not do that: " + reason;
  if (cause == error_cause::resource_limit && !is_durable)
    return refuse_first({.code = response_code::too_large, .body = body});
  spdlog::error("a decision failed: {}", reason);
  refuse_first({.code = response_code::internal_error, .body = body});
}

void decider::refuse_first(response given) {
  auto& sent = waiting_.front().sent();
  around_->conclude(around_->hold_on(shard_of(sent)), {}, {}, std::move(given),
                    std::move(envelope_of(sent).reply));
  finish_first(around_->now());
}

void decider::finish_first(instant now) {
  gauges_->decided.add(now);
  if (expected_ > 0 &&
      is_for_run<resume_run, call_finished, scripts_finished>(waiting_.front().sent()))
    --expected_;
  waiting_.pop_front();
  rows_ = {};
  began_.reset();
  memo_.drop_large_values();
  account_for_memo();
}

void decider::account_for_memo() {
  if (memo_.bytes == memo_bytes_)
    return;
  auto& node = around_->node();
  // Unsigned numbers wrap, so this subtracts when the memo has shrunk.
  const std::size_t total = node.memo_bytes += memo_.bytes - memo_bytes_;
  if (total > node.memory().run_memos) {
    node.memo_bytes -= memo_.bytes;
    memo_ = {};
  }
  memo_bytes_ = memo_.bytes;
}

} // namespace reeve
