#include "actors/decider.hpp"

#include "runtime/engine/decide.hpp"

#include <spdlog/spdlog.h>

namespace reeve {
namespace {

template <class... Commands>
bool is_for_run(const message& sent) {
  const auto* to_run = std::get_if<run_message>(&sent);
  return to_run != nullptr && (std::holds_alternative<Commands>(to_run->command) || ...);
}

std::ptrdiff_t follow_ups(const std::vector<effect>& effects) {
  return std::count_if(effects.begin(), effects.end(), [](const effect& one) {
    return std::holds_alternative<effects::start_call>(one) ||
           std::holds_alternative<effects::resume>(one);
  });
}

} // namespace

void decider::take(message sent) {
  waiting_.push_back(std::move(sent));
  if (waiting_.size() == 1)
    work();
}

void decider::resume(fetched_rows rows) {
  rows_.values.merge(rows.values);
  rows_.scans.merge(rows.scans);
  work();
}

void decider::work() {
  while (!waiting_.empty() && try_first()) {
  }
}

bool decider::try_first() {
  auto& sent = waiting_.front();
  const auto held = around_->hold_on(shard_of(sent));
  turn now{transaction{around_->peek(), rows_}, around_->now(), held, around_->node(), memo_};
  try {
    decide(now, sent);
  } catch (missing_rows& wanted) {
    around_->read(held.shard, std::move(wanted), fetched_);
    return false;
  } catch (const std::exception& failure) {
    give_up(failure.what());
    return true;
  }
  if (std::holds_alternative<run_message>(sent))
    expected_ += follow_ups(now.effects);
  around_->conclude(held, std::move(now.rows.batch()), std::move(now.effects), std::move(now.reply),
                    std::move(cover_of(sent).reply));
  finish_first();
  return true;
}

/// The decision left no trace, so the actor can go on with its next message.
void decider::give_up(const std::string& reason) {
  auto& sent = waiting_.front();
  spdlog::error("a decision failed: {}", reason);
  memo_ = {};
  // Nobody will send these again, so without them the run would hang.
  if (is_for_run<resume_run, call_finished, notice, letter>(sent))
    around_->send(run_message{std::get<run_message>(sent).to, abandon_run{reason}});
  around_->conclude(around_->hold_on(shard_of(sent)), {}, {},
                    {.status = 500, .body = "Reeve could not do that: " + reason},
                    std::move(cover_of(sent).reply));
  finish_first();
}

void decider::finish_first() {
  if (expected_ > 0 && is_for_run<resume_run, call_finished>(waiting_.front()))
    --expected_;
  waiting_.pop_front();
  rows_ = {};
}

} // namespace reeve
