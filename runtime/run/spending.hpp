#pragma once

#include "runtime/policy/budget.hpp"
#include "runtime/run/active_step.hpp"
#include "runtime/run/run_thread.hpp"

/// Reserve, then settle. A run keeps its own cap in its header, and asks its workspace's ledger
/// only where a cap is shared with other runs.
namespace reeve {

/// Sets money aside for the step's next call. None if the step now waits for it, or has failed.
/// `what` names the expense in a refusal.
std::optional<allowance> reserve(const active_step& step, price_range price,
                                 std::string_view what = "the next call");

/// Ends the step's reservation at no cost.
void release(const active_step& step);

/// The step's reservation, which is the price of a call that has a fixed one.
money reserved_for(const active_step& step);

/// Ends the step's reservation at what the call really cost.
void charge(const active_step& step, money cost, const std::optional<token_usage>& tokens = {});

/// The same, at the most that the call can have cost.
void charge_estimate(const active_step& step);

/// The same, at an estimate from what was seen of the call, and at most at the reservation.
void charge_estimate(const active_step& step, money cost, const token_usage& tokens);

/// Releases what no call will use any more.
void release_unused_holds(run_state& run);

void handle(run_state& run, const budget_granted& grant);
void handle(run_state& run, const budget_refused& refusal);
void handle(run_state& run, const budget_queued& queued);
void handle(run_state& run, const reserve_again& reply);
/// Returns a grant to the ledger when no step is waiting for it.
void hand_back(context& ctx, const budget_granted& grant);
/// Accounts for the open calls of a run that is being erased.
void settle_for_deleted(context& ctx, const run_record& run);

// In lending.cpp.

/// Adds what the step's child has spent to the run's cost, and notes the money that it wants.
void follow_spending(const active_step& step, child_progress& child, const child_report& report);
/// Lends the run's children what they want, as far as its budget has room.
void lend_money(run_state& run);
void handle(run_state& run, const money_lent& told);

} // namespace reeve
