#include "runtime/ledger/reservations.hpp"

#include "runtime/policy/budget.hpp"

#include <fmt/core.h>

#include <limits>

namespace reeve {
namespace {

constexpr money unlimited = std::numeric_limits<money>::max();

/// In this order, so that a refusal names the broadest cap that the call does not fit.
/// The days of the run's callers follow.
enum cap : std::uint8_t { credits, month, day, first_caller };

struct spend_counters {
  spend_counters(transaction& source, const correlation& about,
                 std::span<const capped_caller> callers, instant time)
      : rows(source),
        names{keys::total_counter(about.workspace), keys::month_counter(about.workspace, time),
              keys::day_counter(about.workspace, time, about.automation)} {
    for (const auto& caller : callers)
      names.push_back(keys::day_counter(about.workspace, time, caller.automation));
    for (const auto& bytes : rows.get_all(names))
      values.push_back(bytes ? decode<spend_counter>(*bytes) : spend_counter{});
  }

  void add(money spent, money reserved) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      add_cost(values.at(index).spent, spent);
      values.at(index).reserved += reserved;
      rows.put(names.at(index), values.at(index));
    }
  }

  transaction& rows;
  std::vector<std::string> names;
  std::vector<spend_counter> values;
};

workspace_record load_workspace(context& ctx, workspace_id id) {
  return load_existing<workspace_record>(ctx.rows, keys::workspace(id));
}

std::string reservation_key(const correlation& about) {
  return keys::reservation(about.workspace, about.run, about.number);
}

/// The message lacks its subject, such as "the next call", which the run adds.
run_error refusal(std::size_t which, const budget& tight, const reserve_budget& request) {
  const auto left = format_dollars(std::max<money>(tight.cap - tight.spent, 0));
  const auto call =
      fmt::format("may cost ${}, and ${} is left", format_dollars(request.least), left);
  if (which == credits)
    return {error_cause::credits_exhausted,
            call + " of the workspace's credit; the operator can add to `credits_usd`"};
  const auto owner =
      which < first_caller
          ? "the automation"
          : fmt::format("its caller {}", request.callers.at(which - first_caller).automation);
  return {
      error_cause::cost_cap,
      fmt::format("{} of {} of ${}; raise it, or wait for the next {} (UTC)", call,
                  which >= day ? owner + "'s `budget.daily_usd`" : "the workspace's `monthly_usd`",
                  format_dollars(tight.cap), which >= day ? "day" : "month")};
}

} // namespace

obstacle try_to_reserve(context& ctx, const reserve_budget& request, bool has_others_ahead) {
  const auto& about = request.about;
  std::vector caps{load_workspace(ctx, about.workspace).credit_limit,
                   ctx.workspaces->at(about.workspace).settings.monthly, request.daily_cap};
  for (const auto& caller : request.callers)
    caps.emplace_back(caller.daily_cap);
  spend_counters counters{ctx.rows, about, request.callers, ctx.now};
  std::vector<budget> budgets(caps.size());
  for (std::size_t index = 0; index < caps.size(); ++index)
    budgets.at(index) = {caps.at(index).value_or(unlimited), counters.values.at(index).spent,
                         counters.values.at(index).reserved};
  const auto outcome = afford({request.least, request.most}, budgets);
  if (const auto* over = std::get_if<over_budget>(&outcome)) {
    ctx.send(budget_refused{about, refusal(over->index, budgets.at(over->index), request),
                            request.daily_cap});
    return obstacle::none;
  }
  // Any call's end serves the workspace's queue, so that is the one to wait in for a caller's cap.
  if (const auto* held = std::get_if<held_back>(&outcome))
    return held->index == day ? obstacle::daily_cap : obstacle::workspace_caps;
  if (has_others_ahead)
    return obstacle::workspace_caps;
  const auto amount = std::get<allowance>(outcome).amount();
  counters.add(0, amount);
  ctx.rows.put(reservation_key(about), reservation_record{amount, ctx.now, request.callers});
  ctx.send(budget_granted{about, amount, request.daily_cap});
  return obstacle::none;
}

void settle(context& ctx, const settle_budget& bill) {
  const auto& about = bill.about;
  const auto reserved = load<reservation_record>(ctx.rows, reservation_key(about));
  if (reserved)
    ctx.rows.erase(reservation_key(about));
  const auto time = reserved ? reserved->made_at : ctx.now;
  spend_counters counters{ctx.rows, about, reserved.value_or(reservation_record{}).callers, time};
  counters.add(bill.used.cost, reserved ? -reserved->amount : 0);
  if (bill.used.calls == 0)
    return;
  auto key = keys::usage(about.workspace, time, about.automation, bill.model);
  auto usage = load<usage_record>(ctx.rows, key).value_or(usage_record{});
  usage.add(bill.used);
  ctx.rows.put(std::move(key), usage);
  // Only the workspace's actor may write its record.
  if (const auto workspace = load_workspace(ctx, about.workspace);
      !workspace.out_of_credit &&
      counters.values[credits].spent >= workspace.credit_limit.value_or(unlimited))
    ctx.set_timer(credit_used_up{about.workspace});
}

} // namespace reeve
