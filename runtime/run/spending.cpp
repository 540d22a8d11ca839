#include "runtime/run/spending.hpp"

#include "runtime/agent/cost.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/run/holds.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

std::string model_of(const call_record& call) {
  return call.purpose == call_purpose::model || call.purpose == call_purpose::judge ? call.party
                                                                                    : "";
}

/// Tells the ledger that no call will use the hold.
void give_up(context& ctx, const run_record& run, const money_hold& hold) {
  if (hold.ledger == ledger_state::granted)
    ctx.send(settle_budget{correlation_of(run, hold.number)});
  else if (hold.ledger == ledger_state::asked)
    ctx.send(withdraw_budget_request{correlation_of(run, hold.number)});
}

void release(run_state& run, std::uint64_t number) {
  if (const auto* hold = find_hold(run.record, number))
    give_up(run.ctx, run.record, *hold);
  forget_hold(run, number);
}

bool waits_for_ledger(step_phase phase) {
  return phase == step_phase::reserving || phase == step_phase::awaiting_budget;
}

/// For a request that the ledger has dropped.
void drop_request(const active_step& step) {
  step.at.step.phase = step_phase::ready;
  forget_hold(step.run, std::exchange(step.progress().hold, 0));
}

void settle(const active_step& step, money cost, bool estimated,
            const std::optional<token_usage>& tokens) {
  auto& run = step.run;
  const auto model = model_of(step.progress().last);
  if (cost == 0 && model.empty())
    return release(step);
  entries::charge entry{.cost_usd = cost, .estimated = estimated, .model = model};
  if (const auto reserved = reserved_for(step); cost > reserved) {
    run.record.overbilled = true;
    entry.reserved_usd = reserved;
  }
  const auto hold = std::exchange(step.progress().hold, 0);
  settle_budget bill{
      correlation_of(run.record, hold != 0 ? hold : ++run.record.calls), model, {cost, 1}};
  if (tokens) {
    for (const auto count : {tokens->input, tokens->cached_input, tokens->cache_write})
      bill.used.input_tokens += count;
    bill.used.output_tokens = tokens->output;
    entry.usage = *tokens;
  }
  run.ctx.send(bill);
  forget_hold(run, hold);
  add_to_totals(step, cost);
  step.note(entry);
}

} // namespace

money_hold* find_hold(run_record& run, std::uint64_t number) {
  const auto found =
      std::find_if(run.holds.begin(), run.holds.end(),
                   [number](const money_hold& hold) { return hold.number == number; });
  return found == run.holds.end() ? nullptr : &*found;
}

void forget_hold(run_state& run, std::uint64_t number) {
  if (std::erase_if(run.record.holds,
                    [number](const money_hold& hold) { return hold.number == number; }) > 0)
    run.wake_calls_in_line();
}

cursor* asker_of(run_state& run, std::uint64_t number) {
  return run.find_cursor([&](const cursor& at) {
    return waits_for_ledger(at.step.phase) && at.step.call.hold == number;
  });
}

const std::optional<money>& daily_cap_of(run_state& run) {
  return run.current_version().definition.budget.daily;
}

std::vector<capped_caller> capped_callers_of(const run_record& run) {
  auto callers = run.caller ? run.caller->capped : std::vector<capped_caller>{};
  std::erase_if(
      callers, [&run](const capped_caller& caller) { return caller.automation == run.automation; });
  return callers;
}

budget own_budget(run_state& run) {
  budget own{run.version().definition.budget.cost, run.record.cost};
  for (const auto& hold : run.record.holds)
    own.reserved += hold.ledger == ledger_state::wanted ? 0 : hold.amount;
  return own;
}

bool ask_ledger(const active_step& step, money_hold& hold) {
  auto& run = step.run;
  const auto& daily = daily_cap_of(run);
  auto callers = capped_callers_of(run.record);
  if (!daily && callers.empty() && !run.workspace.settings.monthly &&
      !run.workspace.record.credit_limit)
    return false;
  run.ctx.send(reserve_budget{correlation_of(run.record, hold.number), hold.least, hold.amount,
                              daily, std::move(callers)});
  hold.ledger = ledger_state::asked;
  step.at.step.phase = step_phase::reserving;
  return true;
}

void add_to_totals(const active_step& step, money cost) {
  auto& run = step.run;
  add_cost(run.record.cost, cost);
  add_cost(step.record().cost, cost);
  if (step.at.tool)
    add_cost(caller_of(step).record().cost, cost);
  for (std::size_t depth = 0; depth < step.at.nest.size(); ++depth)
    add_cost(run.edit_step(run.outer_address(step.at.nest, depth)).cost, cost);
}

void refuse_request(const active_step& step, const run_error& error) {
  drop_request(step);
  const bool is_loop = !step.spec.kind->lists().empty();
  step_failed(step, error.cause, (is_loop ? "its items " : "the next call ") + error.message);
}

std::optional<allowance> reserve(const active_step& step, price_range price,
                                 std::string_view what) {
  auto& run = step.run;
  if (run.record.overbilled) {
    step_failed(step, error_cause::cost_cap,
                "a provider billed past the limit that it was given, so this run makes no further "
                "call; the transcript has the charge");
    return std::nullopt;
  }
  if (auto* granted = find_hold(run.record, step.progress().hold);
      granted != nullptr && price.most > 0 && granted->amount >= price.least) {
    const auto paid = std::get<allowance>(afford(price, std::array{budget{granted->amount}}));
    granted->amount = paid.amount();
    return paid;
  }
  release(step);
  const auto own = own_budget(run);
  const auto outcome = afford(price, std::array{own});
  if (std::holds_alternative<over_budget>(outcome)) {
    step_failed(step, error_cause::cost_cap,
                fmt::format("{} may cost ${}, and ${} is left of the run's `budget.cost_usd` of "
                            "${}; raise it to allow more",
                            what, format_dollars(price.least),
                            format_dollars(std::max<money>(own.cap - own.spent, 0)),
                            format_dollars(own.cap)));
    return std::nullopt;
  }
  if (std::holds_alternative<held_back>(outcome)) {
    step.at.step.phase = step_phase::in_line;
    return std::nullopt;
  }
  const auto paid = std::get<allowance>(outcome);
  if (paid.amount() == 0)
    return paid;
  auto& hold = run.record.holds.emplace_back(
      money_hold{.number = ++run.record.calls, .amount = paid.amount(), .least = price.least});
  step.progress().hold = hold.number;
  if (run.record.caller) {
    hold.ledger = ledger_state::borrowing;
    step.at.step.phase = step_phase::reserving;
    return std::nullopt;
  }
  return ask_ledger(step, hold) ? std::nullopt : std::optional{paid};
}

void release(const active_step& step) {
  release(step.run, std::exchange(step.progress().hold, 0));
}

money reserved_for(const active_step& step) {
  const auto* hold = find_hold(step.run.record, step.progress().hold);
  return hold == nullptr ? 0 : hold->amount;
}

void charge(const active_step& step, money cost, const std::optional<token_usage>& tokens) {
  settle(step, cost, false, tokens);
}

void charge_estimate(const active_step& step) {
  auto most = reserved_for(step);
  if (const auto& call = step.progress().last; call.in_sandbox)
    most = std::min(most, cost_of_time(std::max(step.time() - call.since, duration{}),
                                       step.run.workspace.settings.sandbox_per_hour));
  settle(step, most, true, std::nullopt);
}

void charge_estimate(const active_step& step, money cost, const token_usage& tokens) {
  settle(step, std::min(cost, reserved_for(step)), true, tokens);
}

void release_unused_holds(run_state& run) {
  for (auto index = run.record.holds.size(); index-- > 0;) {
    const auto number = run.record.holds[index].number;
    const auto call = run.record.holds[index].call;
    const auto* user = run.find_cursor([number, call](const cursor& at) {
      return at.step.call.hold == number || (at.step.child && at.step.child->call == call);
    });
    const auto phase = user != nullptr ? user->step.phase : step_phase::sleeping;
    if (phase != step_phase::calling && !waits_for_ledger(phase) && phase != step_phase::ready &&
        phase != step_phase::awaiting_room && (call == 0 || user == nullptr))
      release(run, number);
  }
}

void hand_back(context& ctx, const budget_granted& grant) {
  ctx.send(settle_budget{grant.about});
}

void handle(run_state& run, const budget_granted& grant) {
  auto* at = asker_of(run, grant.about.number);
  if (at == nullptr)
    return hand_back(run.ctx, grant);
  if (grant.daily_cap != daily_cap_of(run)) {
    hand_back(run.ctx, grant);
    return drop_request({run, *at});
  }
  const auto number = grant.about.number;
  *find_hold(run.record, number) = {number, grant.amount, ledger_state::granted};
  at->step.phase = step_phase::ready;
  at->step.call.times_held_back = 0;
}

void handle(run_state& run, const budget_refused& refusal) {
  auto* at = asker_of(run, refusal.about.number);
  if (at == nullptr)
    return;
  const active_step step{run, *at};
  if (refusal.daily_cap != daily_cap_of(run))
    drop_request(step);
  else
    refuse_request(step, refusal.error);
}

void handle(run_state& run, const budget_queued& queued) {
  auto* at = asker_of(run, queued.about.number);
  if (at == nullptr)
    return;
  const active_step step{run, *at};
  at->step.phase = step_phase::awaiting_budget;
  if (step.progress().times_held_back++ == 0)
    step.note(entries::waiting{.reason = "other runs have reserved the money that is left"});
}

void handle(run_state& run, const reserve_again& reply) {
  if (auto* at = asker_of(run, reply.about.number))
    drop_request({run, *at});
}

void settle_for_deleted(context& ctx, const run_record& run) {
  for (const auto& hold : run.holds) {
    const auto caller = std::ranges::find_if(run.cursors, [&](const cursor& at) {
      return at.step.phase == step_phase::calling && at.step.call.hold == hold.number;
    });
    if (caller == run.cursors.end())
      give_up(ctx, run, hold);
    else
      ctx.send(settle_budget{
          correlation_of(run, hold.number), model_of(caller->step.call.last), {hold.amount, 1}});
  }
}

} // namespace reeve
