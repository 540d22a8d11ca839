#include "runtime/automation/decide.hpp"

#include "runtime/api/definitions.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/automation/authority.hpp"
#include "runtime/automation/children.hpp"
#include "runtime/automation/concurrency_groups.hpp"
#include "runtime/automation/deliveries.hpp"
#include "runtime/automation/editing.hpp"
#include "runtime/automation/polling.hpp"
#include "runtime/automation/replanning.hpp"
#include "runtime/automation/retrying.hpp"
#include "runtime/automation/served_calls.hpp"
#include "runtime/automation/state_requests.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/thread_queue.hpp"
#include "runtime/automation/thread_requests.hpp"
#include "runtime/automation/ticks.hpp"
#include "runtime/automation/trust.hpp"
#include "runtime/automation/watching.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/policy/disk_marks.hpp"
#include "runtime/records/trust.hpp"

namespace reeve {
namespace {

/// Both overloads refuse the request if the caller has no such automation.
std::optional<automation_context> open(context& ctx, const std::string& name) {
  if (auto record = find_automation(ctx.rows, ctx.caller->workspace, name))
    return automation_context{ctx, *std::move(record)};
  ctx.refuse(response_code::not_found, no_such("automation", name));
  return std::nullopt;
}

std::optional<automation_context> open(context& ctx, automation_id id, std::string not_found) {
  auto record = find_automation(ctx.rows, id);
  if (record && (!ctx.caller || is_visible(*record, *ctx.caller)))
    return automation_context{ctx, *std::move(record)};
  ctx.refuse(response_code::not_found, std::move(not_found));
  return std::nullopt;
}

void handle(context& ctx, const delete_automation& command) {
  if (auto automation = open(ctx, command.name))
    remove(*automation, command);
}

void handle(context& ctx, const show_automation& command) {
  if (auto automation = open(ctx, command.name))
    show(*automation);
}

void handle(context& ctx, const set_paused& command) {
  if (auto automation = open(ctx, command.name))
    pause_or_resume(*automation, command);
}

void handle(context& ctx, const show_trust& command) {
  if (auto automation = open(ctx, command.name))
    ctx.respond(response_code::ok,
                view_trust(load_trust(ctx.rows, automation->id()), automation->version(),
                           ctx.workspaces->at(ctx.caller->workspace).settings.autonomy));
}

void handle(context& ctx, const show_webhook& command) {
  if (auto automation = open(ctx, command.name))
    show(*automation, command);
}

void handle(context& ctx, const change_state& command) {
  if (auto automation = open(ctx, command.name))
    change(*automation, command);
}

void handle(context& ctx, const free_once_key& command) {
  if (auto automation = open(ctx, command.name))
    free_key(*automation, command);
}

void handle(context& ctx, const start_run& command) {
  if (auto automation = open(ctx, command.name)) {
    start_on_demand(*automation, command);
    automation->save();
  }
}

void handle(context& ctx, const poll_now& command) {
  if (auto automation = open(ctx, command.name)) {
    poll_by_hand(*automation);
    automation->save();
  }
}

void handle(context& ctx, const retry_run& command) {
  if (auto automation = open(ctx, command.run.automation, no_such("run", to_string(command.run)));
      automation && may_retry(*automation, command)) {
    retry(*automation, command);
    automation->save();
  }
}

void handle(context& ctx, const take_delivery& command) {
  if (auto automation = open(ctx, command.automation, "No such webhook.")) {
    receive_delivery(*automation, command);
    automation->save();
  }
}

void handle(context& ctx, const take_tool_call& command) {
  if (auto automation = open(ctx, command.automation, "This automation has been deleted.")) {
    receive_tool_call(*automation, command);
    automation->save();
  }
}

void handle(context& ctx, const replay_delivery& command) {
  const auto& id = command.delivery;
  if (auto automation = open(ctx, id.automation, no_such("delivery", to_string(id)))) {
    replay(*automation, command);
    automation->save();
  }
}

template <class Command>
  requires requires(const Command& command) { command.thread.as_run(); }
void handle(context& ctx, const Command& command) {
  const auto not_found = no_such("thread", to_string(command.thread));
  auto host = open(ctx, command.thread.automation, not_found);
  if (!host)
    return;
  auto thread = load<thread_record>(ctx.rows, keys::thread(command.thread));
  if (!thread)
    return ctx.refuse(response_code::not_found, not_found);
  handle(*host, *thread, command);
  host->save();
}

/// A schedule that cannot be read has no next slot, so its tick is retried from time to time. If
/// the fault goes away, as when a time zone is installed again, the tick finds the missed slots.
void handle(automation_context& automation, const tick& timer) {
  constexpr duration pause = std::chrono::minutes{1};
  const auto slot = automation.activity.next_tick;
  // The automation was saved or paused after this tick was postponed, so the tick is stale.
  if (timer.postponed_slot && timer.postponed_slot != slot)
    return;
  // A skipped slot would take room in the delivery log, so the tick waits as if the server were
  // down.
  if (auto& ctx = automation.ctx; !ctx.node.store_disk().has_room_for(disk_use::new_work))
    return ctx.set_timer(tick{automation.id(), ctx.now + pause_for_room, slot});
  const auto& version = automation.version();
  if (version.fault.empty() && version.definition.poll() != nullptr)
    return go_on_polling(automation);
  if (version.fault.empty() || std::holds_alternative<timed_stimulus>(version.definition.stimulus))
    return fire_due_slots(automation);
  if (!timer.postponed_slot)
    log_delivery(automation, automation.next_stamp(),
                 {{trigger_type::schedule, slot},
                  delivery_outcome::skipped,
                  no_longer_valid("the automation", version.fault)});
  automation.ctx.set_timer(tick{automation.id(), automation.ctx.now + pause, slot});
}

void handle(automation_context& automation, const burst_ended& timer) {
  end_burst(automation, timer.burst);
}

void handle(automation_context& automation, const run_reported& timer) {
  if (timer.run.role() == run_role::poll)
    take_poll_report(automation, timer.run, timer.report);
  else
    take_report(automation, timer.run, timer.report);
}

void handle(automation_context& automation, const trust_reported& timer) {
  take_trust_report(automation, timer.report);
}

void handle(automation_context& automation, const check_decided& timer) {
  carry_out_check(automation, timer.run);
}

/// This timer only has to record the time, which happens when the automation is saved afterwards.
void handle(automation_context& /*automation*/, const clock_read& /*timer*/) {}

automation_id owner_of(const timer_message auto& timer) {
  if constexpr (requires { timer.run; })
    return timer.run.owner();
  else
    return timer.automation;
}

/// A deleted automation ignores every timer except that of its sweep, and is never saved again.
template <timer_message Timer>
void handle(context& ctx, const Timer& timer) {
  constexpr bool is_for_deleted = std::is_same_v<Timer, sweep_deleted>;
  auto record = load<automation_record>(ctx.rows, keys::automation(owner_of(timer)));
  if (!record || (record->state == automation_state::deleted) != is_for_deleted)
    return;
  automation_context automation{ctx, *std::move(record)};
  handle(automation, timer);
  if (!is_for_deleted)
    automation.save();
}

} // namespace

void decide(context& ctx, home_id home, const automation_command& command) {
  std::visit(overloaded{[&](const save_automation& inner) { save(ctx, home, inner); },
                        [&](const start_thread& inner) { start(ctx, home, inner); },
                        [&](const auto& inner) { handle(ctx, inner); }},
             command);
}

} // namespace reeve
