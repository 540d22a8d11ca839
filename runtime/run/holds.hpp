#pragma once

#include "runtime/policy/budget.hpp"
#include "runtime/run/active_step.hpp"

/// What spending.cpp shares with lending.cpp.
namespace reeve {

using ledger_state = money_hold::ledger_state;

/// Null if the run has no hold of that number.
money_hold* find_hold(run_record& run, std::uint64_t number);
/// Tells nobody.
void forget_hold(run_state& run, std::uint64_t number);
/// The cursor that waits for that hold to be granted, or null.
cursor* asker_of(run_state& run, std::uint64_t number);

budget own_budget(run_state& run);
const std::optional<money>& daily_cap_of(run_state& run);
/// Without the run's own automation, which may be among its callers.
std::vector<capped_caller> capped_callers_of(const run_record& run);

/// False if no cap is shared, so that there is nothing to ask.
bool ask_ledger(const active_step& step, money_hold& hold);
/// Fails the step whose request was refused. The message goes on from what would have cost money.
void refuse_request(const active_step& step, const run_error& error);
void add_to_totals(const active_step& step, money cost);

} // namespace reeve
