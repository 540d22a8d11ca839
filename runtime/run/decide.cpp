#include "runtime/run/decide.hpp"

#include "runtime/api/runs.hpp"
#include "runtime/run/approval_decisions.hpp"
#include "runtime/run/call_results.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/clock_changes.hpp"
#include "runtime/run/crash_loops.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/flow.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/spending.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Refuses a request that only an unfinished run can meet.
bool refuse_if_ended(run_state& run) {
  if (has_ended(run.record.status))
    run.ctx.refuse(response_code::conflict, fmt::format("This run has already ended: it is {}.",
                                                        name_of(run.record.status)));
  return run.ctx.reply.refused();
}

void cancel(run_state& run, std::string reason) {
  if (!has_ended(run.record.status) && run.record.status != run_status::pending_cancel)
    stop_run(run, {error_cause::cancelled, std::move(reason)});
}

void handle(run_state& run, const resume_run& /*command*/) {
  recover_calls(run);
  recover_evaluations(run);
}

void handle(run_state& run, const cancel_run& /*command*/) {
  if (refuse_if_ended(run))
    return;
  run.ctx.audit(run.record.workspace, "run.cancelled", to_string(run.record.id));
  cancel(run, "cancelled by " + run.ctx.caller->email);
  // Nothing else closes the calls that a crash cut off, since no run is resumed.
  if (run.ctx.node.is_safe)
    recover_calls(run);
}

void handle(run_state& run, const decide_approval& command) {
  decide_on(run, command);
}

void receive_event(run_state& run, const feed_event& event) {
  const auto takes_it = [&](const step& one) { return runnable(one).takes_event(event.name); };
  if (const auto* taker = first_step_where(run.version().definition.steps, takes_it))
    return runnable(*taker).on_event(run, event);
  run.ctx.refuse(response_code::invalid, "No step of this run waits for an event of that name.",
                 {{"name", fmt::format("no `wait` has `event: {}`", event.name)}});
}

void read_and_receive(run_state& run, const std::string& name, const stored_body& body) {
  leave_light_tier();
  auto data = decode_body(
      {body.content_type, body.content_encoding, body.bytes.read(run.ctx.rows), body.always_lists});
  if (data)
    receive_event(run, {name, *std::move(data)});
  else
    run.ctx.refuse(data.error().code, data.error().message);
}

void handle(run_state& run, const feed_event& command) {
  if (run.stopping())
    return run.ctx.refuse(response_code::conflict, "This run is being stopped.");
  if (refuse_if_ended(run))
    return;
  if (command.unread)
    read_and_receive(run, command.name, *command.unread);
  else
    receive_event(run, command);
  if (!run.ctx.reply.refused())
    hold_files(run, command.files);
}

void handle(run_state& run, const call_finished& command) {
  // The next call must not take over this one's room, or a long loop would never give others a
  // turn.
  run.ctx.granted.reset();
  receive_outcome(run, command);
}

void handle(run_state& run, const abandon_run& command) {
  if (has_ended(run.record.status))
    return;
  run.ctx.effects.emplace_back(effects::abort_calls{run.record.id});
  if (run.record.status == run_status::pending_cancel)
    end_run(run, run_status::cancelled, run.record.error);
  else
    end_run(run, run_status::failed,
            run_error{command.cause, "Reeve could not go on: " + command.reason});
}

void handle(run_state& run, const kept_waiting& /*command*/) {
  run.may_wait_long = true;
}

void handle(run_state& run, const wake_run& timer) {
  if (timer.due == run.record.timer_due)
    run.record.timer_due = never;
}

void handle(run_state& run, const admit_run& /*timer*/) {
  if (run.record.status == run_status::queued)
    begin_run(run);
}

void handle(run_state& run, const supersede_run& /*timer*/) {
  cancel(run, "a newer run took its place (concurrency.on_limit is cancel_previous)");
}

void handle(run_state& run, const stop_child& command) {
  cancel(run, command.reason);
}

/// What a ledger or a thread has given to a run that was deleted meanwhile.
void hand_back_for_deleted(context& ctx, const run_command& command) {
  if (const auto* grant = std::get_if<budget_granted>(&command))
    hand_back(ctx, *grant);
  else if (const auto* entry = std::get_if<thread_entered>(&command))
    hand_back(ctx, *entry);
  else if (const auto* told = std::get_if<child_reported>(&command))
    stop_orphan(ctx, *told);
}

void save(run_state& run) {
  const auto id = run.record.id;
  // A reply is no part of its automation's tally.
  if (auto report = run.save(); report && id.role() != run_role::reply) {
    if (id.role() == run_role::check)
      run.ctx.set_timer(check_reported{id, run.record.entries, *std::move(report)});
    else
      run.ctx.set_timer(run_reported{id, run.record.entries, *std::move(report)});
  }
  // After the report, so that whoever waits for the run finds its automation's tally up to date.
  run.ctx.effects.emplace_back(
      effects::run_changed{id, run.record.status == run_status::running && !run.has_just_replied});
}

} // namespace

run_record begin_side_run(context& ctx, const automation_record& automation, run_record header,
                          const payload_record& stimulus) {
  ctx.rows.put(keys::part(header.id, keys::run_part::payload), stimulus);
  if (ctx.caller)
    header.starters.push_back(ctx.caller->number);
  run_memo memo;
  run_state run{ctx, memo, automation, std::move(header), false};
  begin_run(run);
  advance(run);
  save(run);
  return std::move(run.record);
}

void decide(context& ctx, const run_id& id, const run_command& command) {
  const auto automation = find_automation(ctx.rows, id.automation);
  auto header = automation ? load<run_record>(ctx.rows, keys::run(id)) : std::nullopt;
  if (!header)
    hand_back_for_deleted(ctx, command);
  if (!header || (ctx.caller && !is_visible(*automation, *ctx.caller)))
    return ctx.refuse(response_code::not_found, no_such("run", to_string(id)));
  run_state run{ctx, ctx.memo, *automation, *std::move(header), true};
  const bool was_over = has_ended(run.record.status);
  const auto steps_begun = run.record.steps_begun;
  if (!was_over)
    notice_takeover(run);
  // Deadlines first: a decision that comes after the expiry is late, even if the timer is too.
  if (!std::holds_alternative<abandon_run>(command)) {
    follow_clock(run);
    wake(run);
  }
  try {
    std::visit([&](const auto& inner) { handle(run, inner); }, command);
  } catch (const unfit_change& unfit) {
    ctx.rows.batch() = {};
    ctx.effects.clear();
    return ctx.refuse(response_code::invalid,
                      "That does not fit this approval, which is still pending.", unfit.faults);
  }
  if (was_over)
    return;
  advance(run);
  if (std::holds_alternative<call_finished>(command) || run.record.steps_begun > steps_begun)
    note_progress(run);
  save(run);
  if (std::holds_alternative<cancel_run>(command) && !ctx.reply.refused())
    ctx.reply = response_with_run(run.stopping() ? response_code::accepted : response_code::ok,
                                  ctx.rows, ctx.node, run.record, ctx.memo.stimulus);
}

} // namespace reeve
