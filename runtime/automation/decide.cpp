#include "runtime/automation/decide.hpp"

#include "runtime/automation/authority.hpp"
#include "runtime/automation/deliveries.hpp"
#include "runtime/automation/editing.hpp"
#include "runtime/automation/lanes.hpp"
#include "runtime/automation/replanning.hpp"
#include "runtime/automation/retrying.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/ticks.hpp"
#include "runtime/automation/trust.hpp"
#include "runtime/automation/watching.hpp"
#include "runtime/threads/hosting.hpp"
#include "runtime/threads/turns.hpp"
#include "runtime/views/definitions.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/workspace/salvage.hpp"

namespace reeve {
namespace {

/// Both refuse the request if the caller has no such automation.
std::optional<automation_turn> open(turn& now, const std::string& name) {
  if (auto record = find_automation(now.rows, now.caller->workspace, name))
    return automation_turn{now, *std::move(record)};
  now.refuse(404, no_such("automation", name));
  return std::nullopt;
}

std::optional<automation_turn> open(turn& now, automation_id id, std::string not_found) {
  auto record = find_automation(now.rows, id);
  if (record && (!now.caller || is_visible(*record, *now.caller)))
    return automation_turn{now, *std::move(record)};
  now.refuse(404, std::move(not_found));
  return std::nullopt;
}

void handle(turn& now, const delete_automation& command) {
  if (auto automation = open(now, command.name))
    remove(*automation, command);
}

void handle(turn& now, const show_automation& command) {
  if (auto automation = open(now, command.name))
    show(*automation);
}

void handle(turn& now, const set_paused& command) {
  if (auto automation = open(now, command.name))
    pause_or_resume(*automation, command);
}

void handle(turn& now, const show_trust& command) {
  if (auto automation = open(now, command.name))
    now.respond(200, view_trust(load_trust(now.rows, automation->id()), automation->version(),
                                now.workspaces->at(now.caller->workspace).settings.autonomy));
}

void handle(turn& now, const show_webhook& command) {
  if (auto automation = open(now, command.name))
    show(*automation, command);
}

void handle(turn& now, const start_run& command) {
  if (auto automation = open(now, command.name)) {
    start_on_demand(*automation, command);
    automation->save();
  }
}

void handle(turn& now, const retry_run& command) {
  if (auto automation = open(now, command.run.automation, no_such("run", to_string(command.run)));
      automation && may_retry(*automation, command)) {
    retry(*automation, command);
    automation->save();
  }
}

void handle(turn& now, const take_delivery& command) {
  if (auto automation = open(now, command.automation, "No such webhook.")) {
    receive_delivery(*automation, command);
    automation->save();
  }
}

void handle(turn& now, const replay_delivery& command) {
  const auto& id = command.delivery;
  if (auto automation = open(now, id.automation, no_such("delivery", to_string(id)))) {
    replay(*automation, command);
    automation->save();
  }
}

template <class Command>
  requires requires(const Command& command) { command.thread.as_run(); }
void handle(turn& now, const Command& command) {
  const auto not_found = no_such("thread", to_string(command.thread));
  auto host = open(now, command.thread.automation, not_found);
  if (!host)
    return;
  auto thread = load<thread_record>(now.rows, keys::thread(command.thread));
  if (!thread)
    return now.refuse(404, not_found);
  handle(*host, *thread, command);
  host->save();
}

void handle(turn& now, const letter& sent) {
  if (now.accept(sent))
    receive_for_thread(now, sent);
}

/// A schedule that cannot be read has no next slot. So its tick comes back now and then, and finds
/// the slots missed if the fault has gone by itself, as when the zone is installed again.
void tick_unless_unreadable(automation_turn& automation, const notice& due) {
  constexpr std::string_view put_off = "put off: ";
  constexpr duration pause = std::chrono::minutes{1};
  const auto slot = automation.activity.next_tick;
  const auto topic = std::string{put_off} + std::to_string(slot.time_since_epoch().count());
  // A save or a pause has planned anew since.
  if (due.topic.starts_with(put_off) && due.topic != topic)
    return;
  const auto& version = automation.version();
  if (version.fault.empty() || std::holds_alternative<timed_stimulus>(version.definition.stimulus))
    return tick(automation);
  if (due.topic != topic)
    log_delivery(automation, automation.next_stamp(),
                 {{trigger_type::schedule, slot},
                  delivery_outcome::skipped,
                  no_longer_valid("the automation", version.fault)});
  automation.now.post(automation.own_notice(automation.now.now + pause, notice_kind::tick, topic));
}

void handle(turn& now, const notice& due) {
  if (!now.accept(due) && due.kind != notice_kind::clock_set_back)
    return;
  auto record = load<automation_record>(now.rows, keys::automation(due.subject.owner()));
  if (!record)
    return;
  automation_turn automation{now, *std::move(record)};
  if (automation.record.state == automation_state::deleted) {
    if (due.kind == notice_kind::sweep_deleted)
      sweep_deleted(automation, due);
    return;
  }
  if (due.kind == notice_kind::tick)
    tick_unless_unreadable(automation, due);
  else if (due.kind == notice_kind::clock_set_back && automation.version().fault.empty())
    plan_from_now(automation, due);
  else if (due.kind == notice_kind::burst_ended)
    end_burst(automation, due.topic);
  else if (due.kind == notice_kind::run_reported)
    take_report(automation, due.subject, due.report.value());
  else if (due.kind == notice_kind::trust_reported)
    take_trust_report(automation, due.trust.value());
  else if (due.kind == notice_kind::check_decided)
    carry_out_check(automation, due.subject);
  else if (due.kind == notice_kind::drain_lane)
    drain_lane(automation, due.topic);
  else if (due.kind == notice_kind::sweep_expired_runs)
    sweep_expired_runs(automation, due);
  automation.save();
}

} // namespace

void decide(turn& now, home_id home, const automation_command& command) {
  std::visit(overloaded{[&](const save_automation& inner) { save(now, home, inner); },
                        [&](const start_thread& inner) { start(now, home, inner); },
                        [&](const auto& inner) { handle(now, inner); }},
             command);
}

} // namespace reeve
