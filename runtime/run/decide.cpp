#include "runtime/run/decide.hpp"

#include "runtime/run/approvals.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/flow.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/replanning.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/threading.hpp"
#include "runtime/run/waits.hpp"
#include "runtime/views/runs.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Refuses a request that only an unfinished run can meet.
bool refuse_if_ended(run_state& run) {
  if (has_ended(run.record.status))
    run.now.refuse(
        409, fmt::format("This run has already ended: it is {}.", name_of(run.record.status)));
  return run.now.reply.refused();
}

void cancel(run_state& run, std::string reason) {
  if (!has_ended(run.record.status) && run.record.status != run_status::pending_cancel)
    stop_run(run, {error_cause::cancelled, std::move(reason)});
}

void handle(run_state& run, const resume_run& /*command*/) {
  recover_calls(run);
}

void handle(run_state& run, const cancel_run& /*command*/) {
  if (refuse_if_ended(run))
    return;
  run.now.audit(run.record.workspace, "run.cancelled", to_string(run.record.id));
  cancel(run, "cancelled by " + run.now.caller->email);
}

void handle(run_state& run, const decide_approval& command) {
  decide_on(run, command);
}

void handle(run_state& run, const feed_event& command) {
  if (run.stopping())
    run.now.refuse(409, "This run is being stopped.");
  else if (!refuse_if_ended(run))
    receive_event(run, command);
}

void handle(run_state& run, const call_finished& command) {
  receive_outcome(run, command);
}

void handle(run_state& run, const abandon_run& command) {
  if (has_ended(run.record.status))
    return;
  run.now.effects.emplace_back(effects::abort_calls{run.record.id});
  if (run.record.status == run_status::pending_cancel)
    end_run(run, run_status::cancelled, run.record.error);
  else
    end_run(run, run_status::failed,
            run_error{error_cause::step_error, "Reeve could not go on: " + command.reason});
}

void handle(run_state& run, const notice& due) {
  if (due.kind == notice_kind::wake_run && due.due == run.record.timer_due)
    run.record.timer_due = never;
  else if (due.kind == notice_kind::admit_run && run.record.status == run_status::queued)
    begin_run(run);
  else if (due.kind == notice_kind::cancel_run)
    cancel(run, "a newer run took its place (concurrency.on_limit is cancel_previous)");
}

void receive(turn& now, run_state* run, const letter& answer) {
  if (answer.thread)
    receive_from_thread(now, run, answer);
  else
    receive_letter(now, run, answer);
}

void handle(run_state& run, const letter& answer) {
  receive(run.now, &run, answer);
}

void save(run_state& run) {
  const auto id = run.record.id;
  // A reply is no part of its automation's tally.
  if (auto report = run.save(); report && id.role() != run_role::reply) {
    std::string sequence;
    append_number(sequence, run.record.entries);
    run.now.post(notice{run.now.now,
                        id.role() == run_role::check ? notice_kind::check_reported
                                                     : notice_kind::run_reported,
                        id, sequence, std::move(report)});
  }
  // After the report, so that whoever waits for the run finds its automation's tally up to date.
  run.now.effects.emplace_back(effects::run_changed{id, run.record.status == run_status::running});
}

} // namespace

run_record begin_side_run(turn& now, const automation_record& automation, run_record header,
                          const payload_record& stimulus) {
  now.rows.put(keys::part(header.id, keys::run_part::payload), stimulus);
  run_memo memo;
  run_state run{now, memo, automation, std::move(header), false};
  begin_run(run);
  advance(run);
  save(run);
  return std::move(run.record);
}

void decide(turn& now, const run_id& id, const run_command& command) {
  if (const auto* due = std::get_if<notice>(&command); due != nullptr && !now.accept(*due))
    return;
  const auto* answer = std::get_if<letter>(&command);
  if (answer != nullptr && !now.accept(*answer))
    return;
  const auto automation = find_automation(now.rows, id.automation);
  auto header = automation ? load<run_record>(now.rows, keys::run(id)) : std::nullopt;
  if (!header && answer != nullptr)
    return receive(now, nullptr, *answer);
  if (!header || (now.caller && !is_visible(*automation, *now.caller)))
    return now.refuse(404, no_such("run", to_string(id)));
  run_state run{now, now.memo, *automation, *std::move(header), true};
  const bool was_over = has_ended(run.record.status);
  // Deadlines first: a decision that comes after the expiry is late, even if the timer is too.
  if (!std::holds_alternative<abandon_run>(command)) {
    follow_clock(run);
    wake(run);
  }
  std::visit([&](const auto& inner) { handle(run, inner); }, command);
  if (was_over)
    return;
  advance(run);
  save(run);
  if (std::holds_alternative<cancel_run>(command) && !now.reply.refused())
    now.reply = answer_with_run(run.stopping() ? 202 : 200, now.rows, now.node, run.record,
                                now.memo.stimulus);
}

} // namespace reeve
