#include "runtime/policy/budget.hpp"
#include "runtime/views/workspaces.hpp"
#include "runtime/workspace/workspace_turn.hpp"

#include <fmt/core.h>

/// The caps that many runs share: an automation's day, and the workspace's month and credits. All
/// three are kept here, so that a call gets all of its reservations at once or none.
namespace reeve {
namespace {

constexpr money unlimited = std::numeric_limits<money>::max();

/// In this order, so that the broadest cap that is in the way is the one named.
enum pot : std::uint8_t { credits, month, day, pot_count };

struct pots {
  pots(const workspace_turn& workspace, instant time, std::string_view automation)
      : rows(workspace.now.rows),
        names{keys::total_pot(workspace.id), keys::month_pot(workspace.id, time),
              keys::day_pot(workspace.id, time, automation)} {
    for (std::size_t index = 0; index < pot_count; ++index)
      held.at(index) = load<pot_record>(rows, names.at(index)).value_or(pot_record{});
  }

  void add(money spent, money reserved) {
    for (std::size_t index = 0; index < pot_count; ++index) {
      add_cost(held.at(index).spent, spent);
      held.at(index).reserved += reserved;
      rows.put(names.at(index), held.at(index));
    }
  }

  transaction& rows;
  std::array<std::string, pot_count> names;
  std::array<pot_record, pot_count> held;
};

/// The run says what it is that "may cost" so much.
run_error refusal(std::size_t which, const purse& tight, money least) {
  const auto left = format_dollars(std::max<money>(tight.cap - tight.spent, 0));
  const auto call = fmt::format("may cost ${}, and ${} is left", format_dollars(least), left);
  if (which == credits)
    return {error_cause::credits_exhausted,
            call + " of the workspace's credit; the operator can add to `credits_usd`"};
  return {error_cause::cost_cap,
          fmt::format("{} of {} of ${}; raise it, or wait for the next {} (UTC)", call,
                      which == day ? "the automation's `budget.daily_usd`"
                                   : "the workspace's `monthly_usd`",
                      format_dollars(tight.cap), which == day ? "day" : "month")};
}

void reserve(const workspace_turn& workspace, const letter& asked) {
  auto& now = workspace.now;
  const auto& view = now.workspaces->at(workspace.id);
  const std::array caps{workspace.load_record().credit_limit, view.settings.monthly,
                        asked.daily_cap};
  pots money_in{workspace, now.now, asked.automation};
  std::array<purse, pot_count> purses;
  for (std::size_t index = 0; index < pot_count; ++index)
    purses.at(index) = {caps.at(index).value_or(unlimited), money_in.held.at(index).spent,
                        money_in.held.at(index).reserved};
  letter reply{letter_kind::held_back, asked.workspace, asked.run, asked.number, asked.automation};
  const auto outcome = afford({asked.least, asked.amount}, purses);
  if (const auto* granted = std::get_if<allowance>(&outcome)) {
    reply.kind = letter_kind::granted;
    reply.amount = granted->amount();
    money_in.add(0, reply.amount);
    now.rows.put(keys::reservation(asked), reservation_record{reply.amount, now.now});
  } else if (const auto* dear = std::get_if<too_dear>(&outcome)) {
    reply.kind = letter_kind::refused;
    reply.refusal = refusal(dear->purse, purses.at(dear->purse), asked.least);
  }
  now.post(std::move(reply));
}

void settle(const workspace_turn& workspace, const letter& bill) {
  auto& now = workspace.now;
  const auto reserved = load<reservation_record>(now.rows, keys::reservation(bill));
  if (reserved)
    now.rows.erase(keys::reservation(bill));
  const auto time = reserved ? reserved->made_at : now.now;
  pots money_in{workspace, time, bill.automation};
  money_in.add(bill.used.cost, reserved ? -reserved->amount : 0);
  if (bill.used.calls == 0)
    return;
  auto key = keys::usage(workspace.id, time, bill.automation, bill.model);
  auto usage = load<usage_record>(now.rows, key).value_or(usage_record{});
  usage.add(bill.used);
  now.rows.put(std::move(key), usage);
  auto record = workspace.load_record();
  if (!record.out_of_credit &&
      money_in.held[credits].spent >= record.credit_limit.value_or(unlimited)) {
    record.out_of_credit = true;
    workspace.store(record);
  }
}

} // namespace

void handle(const workspace_turn& workspace, const letter& sent) {
  if (!workspace.now.accept(sent))
    return;
  if (sent.kind == letter_kind::reserve)
    reserve(workspace, sent);
  else
    settle(workspace, sent);
}

void handle(const workspace_turn& workspace, const show_usage& command) {
  workspace.now.respond(200, view_usage(workspace.now.rows, workspace.id, command));
}

} // namespace reeve
