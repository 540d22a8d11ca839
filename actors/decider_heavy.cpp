// How a decider has a decision made on a heavy thread.

#include "actors/decider.hpp"

#include "actors/heavy_decision.hpp"

#include <algorithm>

namespace reeve {
namespace {

bool stops_the_run(const message& sent) {
  return is_for_run<cancel_run, supersede_run, stop_child>(sent);
}

/// A run that cannot read its own data would otherwise refuse every request, a cancel too.
void end_run_of(const message& sent, const std::string& reason, services& around) {
  if (const auto* to_run = std::get_if<run_message>(&sent);
      to_run != nullptr && !is_for_run<abandon_run>(sent))
    around.follow_up(run_message{to_run->to, abandon_run{reason, error_cause::step_error}});
}

} // namespace

void decider::hand_off(work_tier tier) {
  if (put_stop_first())
    return;
  ++around_->node().heavy_decisions;
  auto& first = waiting_.front();
  if (!first.shared)
    first.shared = std::make_shared<message>(std::move(first.own));
  // It may wait long for its thread, so it reads its rows and the clock anew. But a scan that it
  // has asked for may depend on its time.
  rows_.values.clear();
  heavy_ = std::make_shared<heavy_decision>(*around_, first.shared, std::exchange(memo_, {}), rows_,
                                            rows_.scans.empty() ? std::nullopt : began_);
  heavy_->shortage = first.shortage;
  around_->run_heavy(tier, owner_, [decision = heavy_, tier, post = post_] {
    decision->run(tier);
    post({[decision](decider& self) { self.take_back(decision); }});
  });
}

void decider::take_back(const std::shared_ptr<heavy_decision>& ended) {
  if (ended != heavy_)
    return;
  heavy_.reset();
  memo_ = std::move(ended->memo);
  began_ = ended->began;
  std::visit(
      overloaded{[&](heavy_decision::interrupted) { start_over(); },
                 [&](heavy_decision::decided) { conclude_first(*ended->ctx); },
                 [&](needs_tier need) { hand_off(need.tier); },
                 [&](missing_rows& wanted) { read_for(waiting_.front(), std::move(wanted)); },
                 [&](const no_room& lack) { lack_room(lack); },
                 [&](const heavy_decision::over_limit& limit) {
                   give_up(limit.reason, error_cause::resource_limit);
                 },
                 [&](const heavy_decision::failed& failure) {
                   if (failure.lacks_blob)
                     end_run_of(waiting_.front().sent(), failure.reason, *around_);
                   give_up(failure.reason, error_cause::step_error);
                 }},
      ended->end);
  // Its message may hold a large value, which takes long to free.
  around_->run_heavy(work_tier::medium, owner_, [ended] {});
  work();
}

void decider::pass_on_heavy() {
  if (!heavy_)
    return;
  std::exchange(heavy_, nullptr)->abandon();
  auto& first = waiting_.front();
  // In a closing shard a run takes no step, so its decision may well be light. It then stores that
  // the run is at rest, and the handover does not count as a crash.
  if (std::holds_alternative<run_message>(first.sent()) &&
      !std::exchange(first.was_hurried, true)) {
    start_over();
  } else {
    // The message is copied, since the heavy thread may still be reading it.
    around_->pass_on(first.sent());
    finish_first(around_->now());
  }
  work();
}

bool decider::put_stop_first() {
  if (!std::holds_alternative<run_message>(waiting_.front().sent()) ||
      stops_the_run(waiting_.front().sent()))
    return false;
  const auto stop =
      std::ranges::find_if(waiting_, [](auto& one) { return stops_the_run(one.sent()); });
  if (stop == waiting_.end())
    return false;
  if (heavy_)
    std::exchange(heavy_, nullptr)->abandon();
  std::rotate(waiting_.begin(), stop, std::next(stop));
  start_over();
  return true;
}

} // namespace reeve
