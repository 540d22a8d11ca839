// A child spends from its caller's budget. It borrows the money for each paid call before it asks
// the ledger, and its caller holds that amount until a report no longer lists it.

#include "runtime/run/holds.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

void answer_child(run_state& run, const money_hold& hold, std::string refusal) {
  const auto* at = run.find_cursor(
      [&](const cursor& one) { return one.step.child && one.step.child->call == hold.call; });
  auto capped = capped_callers_of(run.record);
  if (const auto& daily = daily_cap_of(run))
    capped.push_back({run.record.automation, *daily});
  if (at != nullptr)
    run.ctx.send(
        money_lent{next_correlation(run),
                   at->step.child.value().run.value(),
                   {hold.number_in_child, hold.amount, std::move(capped), std::move(refusal)}});
}

void refuse_child(run_state& run, const money_hold& hold, std::string refusal) {
  answer_child(run, hold, std::move(refusal));
  forget_hold(run, hold.number);
}

std::string why_over_budget(const run_record& run, const budget& own, money least) {
  return fmt::format("may cost ${}, and ${} is left of the `budget.cost_usd` of ${} of the calling "
                     "automation{}; raise that to allow more",
                     format_dollars(least), format_dollars(std::max<money>(own.cap - own.spent, 0)),
                     format_dollars(own.cap),
                     run.automation.empty() ? "" : fmt::format(" \"{}\"", run.automation));
}

} // namespace

void follow_spending(const active_step& step, child_progress& child, const child_report& report) {
  auto& run = step.run;
  if (report.cost > child.cost)
    add_to_totals(step, report.cost - std::exchange(child.cost, report.cost));
  auto& holds = run.record.holds;
  for (auto index = holds.size(); index-- > 0;)
    if (const auto& hold = holds[index];
        hold.call == child.call &&
        std::ranges::count(report.holds, hold.number_in_child, &child_hold::number) == 0)
      forget_hold(run, hold.number);
  for (const auto& wanted : report.holds) {
    const auto is_it = [&](const money_hold& hold) {
      return hold.call == child.call && hold.number_in_child == wanted.number;
    };
    if (std::ranges::none_of(holds, is_it))
      holds.push_back({++run.record.calls, wanted.most, ledger_state::wanted, wanted.least,
                       child.call, wanted.number});
  }
}

void lend_money(run_state& run) {
  auto& holds = run.record.holds;
  while (!run.stopping()) {
    const auto hold = std::ranges::find(holds, ledger_state::wanted, &money_hold::ledger);
    if (hold == holds.end())
      return;
    const auto own = own_budget(run);
    const auto outcome = afford({hold->least, hold->amount}, std::array{own});
    if (std::holds_alternative<held_back>(outcome))
      return;
    if (std::holds_alternative<over_budget>(outcome)) {
      refuse_child(run, *hold, why_over_budget(run.record, own, hold->least));
      continue;
    }
    hold->amount = std::get<allowance>(outcome).amount();
    hold->ledger = run.record.caller ? ledger_state::borrowing : ledger_state::not_involved;
    if (!run.record.caller)
      answer_child(run, *hold, {});
  }
}

void handle(run_state& run, const money_lent& told) {
  const auto& lent = told.lent;
  auto* hold = find_hold(run.record, lent.hold);
  if (hold == nullptr || hold->ledger != ledger_state::borrowing)
    return;
  run.record.caller.value().capped = lent.capped;
  hold->amount = std::min(hold->amount, lent.amount);
  hold->ledger = ledger_state::not_involved;
  if (hold->call != 0)
    return lent.refusal.empty() ? answer_child(run, *hold, {})
                                : refuse_child(run, *hold, lent.refusal);
  auto* at = asker_of(run, lent.hold);
  if (at == nullptr)
    return;
  const active_step step{run, *at};
  if (!lent.refusal.empty())
    refuse_request(step, {error_cause::cost_cap, lent.refusal});
  else if (!ask_ledger(step, *hold))
    at->step.phase = step_phase::ready;
}

} // namespace reeve
