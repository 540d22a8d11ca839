#include "runtime/run/child_runs.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approval_terms.hpp"
#include "runtime/run/callers.hpp"
#include "runtime/run/controls.hpp"
#include "runtime/run/idempotency_keys.hpp"
#include "runtime/run/restored_runs.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

constexpr std::string_view caller_has_gone = "the run that called it no longer waits for it";

std::string key_of_description(const active_step& step, std::string_view automation) {
  return keys::part(step.run.record.id, keys::run_part::listing,
                    fmt::format("{}{}", automation_tools, automation));
}

void send_request(const active_step& step, child_request request) {
  const auto about = next_correlation(step.run);
  auto& progress = step.at.step;
  progress.phase = step_phase::awaiting_child;
  progress.child = {.call = about.number,
                    .waits = request.waits,
                    .described = request.only_describes ? request.automation : ""};
  step.run.ctx.send(start_child{about, std::make_shared<child_request>(std::move(request))});
}

lineage_record lineage_for_child(const active_step& step, bool waits) {
  auto& run = step.run;
  auto lineage = lineage_of(run);
  const auto& record = run.record;
  ++lineage.depth;
  lineage.savers = savers_of(run);
  lineage.waiting.push_back(
      {record.id, record.ticket ? std::optional{record.ticket->concurrency_group} : std::nullopt,
       record.thread ? std::optional{record.thread->id} : std::nullopt});
  for (std::size_t depth = 0; depth < step.at.nest.size(); ++depth)
    lineage.holds_once_key |= run.outer_step(step.at.nest, depth).kind->traits().keeps_keys;
  if (!waits) {
    lineage.waiting.clear();
    lineage.holds_once_key = false;
  }
  add_own_controls(run, lineage);
  return lineage;
}

/// Decides whether the child of an earlier try goes on. False if the step has failed.
bool take_over_child(const active_step& step, child_request& request, const std::string& digest) {
  auto& record = step.record();
  request.has_written = record.in_doubt;
  if (record.in_doubt && !record.child) {
    step_failed(
        step, error_cause::interrupted,
        "an earlier try of this step may have started a run, but never heard of it; look at "
        "that automation's runs, and retry with `repeat_writes` to start another");
    return false;
  }
  if (record.child && (record.input_digest == digest || record.in_doubt || record.has_left_mark)) {
    request.earlier = record.child;
    if (record.input_digest != digest)
      step.run.warn(
          step.address(),
          "its input has changed, but the run that it called had already "
          "written or remembered something, so that run goes on with the input that it had");
  } else {
    record.child.reset();
    record.input_digest = digest;
  }
  return true;
}

void send_stop(context& ctx, const run_record& run, const child_progress& child,
               std::string_view reason) {
  if (child.run)
    ctx.send(stop_child{correlation_of(run, child.call), *child.run, std::string{reason}});
}

run_error failure_of_child(const active_step& step, const child_progress& child,
                           const child_report& report) {
  const auto error = report.error.value_or(run_error{});
  if (!report.child)
    return {error.cause, error.message};
  const auto id = to_string(*report.child);
  if (child.is_told_to_stop && !step.run.stopping())
    return {error_cause::timeout, fmt::format("its run {} took longer than the `timeout`", id)};
  const bool has_own_cause = is_refusal(error.cause) || error.cause == error_cause::resource_limit;
  return {has_own_cause ? error.cause : error_cause::step_error,
          fmt::format("its run {} {}{}{}: {}", id,
                      report.status == run_status::failed ? "failed" : "was cancelled",
                      error.step.empty() ? "" : " in step ", error.step, error.message)};
}

void end_child(const active_step& step, const child_progress& child, const child_report& report) {
  if (report.has_left_mark)
    note_mark(step);
  step.record().has_passed_failure = report.has_passed_failure;
  if (report.status != run_status::succeeded) {
    // A model would try again, and so repeat the writes that the child had made.
    step.record().outcome_unknown |= step.at.tool && report.wrote;
    auto error = failure_of_child(step, child, report);
    return step_failed(step, error.cause, std::move(error.message));
  }
  if (!child.described.empty()) {
    step.run.ctx.rows.put(key_of_description(step, child.described),
                          listing_record{step.time(), report.output.read(step.run.ctx.rows)});
    return;
  }
  const auto id = to_string(report.child.value());
  if (report.warnings > 0)
    step.run.warn(step.address(), fmt::format("its run {} has {} warning{}", id, report.warnings,
                                              report.warnings == 1 ? "" : "s"));
  hold_files(step.run, report.files);
  if (!child.waits)
    finish_step_guarded(step, {json::object{{"run_id", id}}});
  else if (report.lacks_output)
    withhold_step(step, fmt::format("its run {} has no output, since it is a dry run", id));
  else
    finish_step_with_text(step,
                          {report.output.empty() ? "null" : report.output, report.sealed_output});
}

void meet_child(const active_step& step, child_progress& child, const run_id& id) {
  child.run = step.record().child = id;
  step.note(entries::child_started{id});
  if (child.is_told_to_stop && child.waits)
    send_stop(step.run.ctx, step.run.record, child, caller_has_gone);
}

} // namespace

void call_automation(const active_step& step, std::string automation, const guarded_value& input,
                     bool waits) {
  auto& run = step.run;
  const auto& record = run.record;
  auto lineage = lineage_for_child(step, waits);
  if (lineage.depth > limits::call_depth)
    return step_failed(
        step, error_cause::step_error,
        fmt::format("calls may nest {} deep, and this one of \"{}\" would be deeper; do "
                    "the automations call each other without end?",
                    limits::call_depth, automation));
  const auto stored = run.secrets.store(input);
  const auto digest = sha256(automation + to_json(input.value));
  child_request request{.automation = std::move(automation),
                        .input = run.ctx.rows.to_blobs(stored.masked),
                        .sealed_input = run.ctx.rows.to_blobs(stored.sealed),
                        .waits = waits,
                        .by_admin = has_admin_rights(run, run.version()),
                        .dry_run = record.dry_run,
                        .trigger = {.type = trigger_type::call,
                                    .time = step.time(),
                                    .is_second_hand = record.trigger.is_tainted(),
                                    .depth = record.trigger.depth},
                        .lineage = std::move(lineage),
                        .starters = record.starters,
                        .key_seed = sha256(idempotency_key(step, [] { return ""; }) + digest),
                        .restored = record.restored || step.at.restored || may_have_lost_keys(step),
                        .repeats_writes_for = record.repeats_writes_for,
                        .is_sensitive = is_sensitive(step),
                        .files = held_files_in(run, input.value)};
  if (!take_over_child(step, request, digest))
    return;
  send_request(step, std::move(request));
  if (step.spec.timeout)
    step.at.step.plan_wake(step.time() + *step.spec.timeout, step.time());
}

std::optional<tool_facts> automation_as_tool(const active_step& step,
                                             const std::string& automation) {
  const auto listed = load<listing_record>(step.run.ctx.rows, key_of_description(step, automation));
  if (!listed) {
    send_request(step, {.automation = automation, .only_describes = true});
    return std::nullopt;
  }
  const auto tool = stored_json(listed->tools);
  return tool_facts{automation, std::string{text_member(tool, "description")},
                    to_json(tool.at("schema"))};
}

void stop_orphan(context& ctx, const child_reported& told) {
  const auto& report = *told.report;
  if (report.child == told.about.run && !has_ended(report.status))
    ctx.send(stop_child{{told.about.workspace, report.caller, report.call},
                        told.about.run,
                        std::string{caller_has_gone}});
}

void handle(run_state& run, const child_reported& told) {
  const auto& report = *told.report;
  auto* at = run.find_cursor([&](const cursor& one) {
    return one.step.phase == step_phase::awaiting_child &&
           one.step.child.value().call == report.call;
  });
  if (at == nullptr)
    return stop_orphan(run.ctx, told);
  const active_step step{run, *at};
  auto& child = at->step.child.value();
  if (told.about.number <= child.last_report && told.about.run == report.child)
    return;
  child.last_report = told.about.number;
  if (report.child && !child.run)
    meet_child(step, child, *report.child);
  child.is_at_work =
      report.status == run_status::running || report.status == run_status::pending_cancel;
  child.is_clock_running = report.is_clock_running;
  if (report.wrote)
    mark_as_written(step);
  follow_spending(step, child, report);
  if (!has_ended(report.status))
    return;
  const auto ended = std::exchange(at->step.child, std::nullopt).value();
  at->step.phase = step_phase::ready;
  at->step.wake_at = never;
  end_child(step, ended, report);
}

void stop_child_of(run_state& run, cursor& at, std::string_view reason) {
  if (auto& child = at.step.child; child && !std::exchange(child->is_told_to_stop, true))
    send_stop(run.ctx, run.record, *child, reason);
}

void tell_family_of_deletion(context& ctx, const run_record& run) {
  for (const auto& at : run.cursors)
    if (at.step.child)
      send_stop(ctx, run, *at.step.child, "the automation that called it was deleted");
  if (!run.caller)
    return;
  const bool is_writing = std::ranges::any_of(run.cursors, &cursor::has_open_call);
  child_report last{.caller = run.parent.value(),
                    .call = run.caller->call,
                    .child = run.id,
                    .status = run_status::cancelled,
                    .cost = run.cost,
                    .wrote = run.may_have_written || is_writing,
                    .error = run_error{error_cause::cancelled, "its automation was deleted"}};
  ctx.send(child_reported{.about = correlation_of(run, run.calls + 1),
                          .report = std::make_shared<child_report>(std::move(last))});
}

} // namespace reeve
