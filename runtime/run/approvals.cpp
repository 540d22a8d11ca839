#include "runtime/run/approvals.hpp"

#include "runtime/access/approvers.hpp"
#include "runtime/api/approvals.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/scanning.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t longest_message = 20'000;

result<std::string> message_for(const active_step& step, const question& asked) {
  if (asked.kind != approval_kind::step)
    return asked.why;
  const auto& rule = step.spec.approval;
  auto message = rule && rule->message ? render_shown(step.data(), *rule->message)
                                       : fmt::format("Approve step {}?", step.address());
  if (message && !asked.why.empty())
    message->append(" ").append(asked.why);
  return message;
}

/// The steps that wrote in the run `earlier`, or may have, and that this run has yet to pass.
std::vector<std::string> writes_to_come_again(const active_step& step, const run_id& earlier) {
  auto& run = step.run;
  const auto prefix = keys::part(earlier, keys::run_part::step);
  // Each item of a loop may ask, so it looks only at its own rows.
  const auto& address = step.address();
  const auto item_end = address.rfind("].");
  const auto item = item_end == std::string::npos ? "" : address.substr(0, item_end + 2);
  std::vector<std::string> found;
  for_each_row(run.ctx.rows, key_range::with_prefix(prefix + item), [&](const row& stored) {
    auto other = stored.key.substr(prefix.size());
    if (!is_tool_call(other) && decode<step_record>(stored.value).wrote &&
        !run.find_step(other).value_or(step_record{}).passed)
      found.push_back(std::move(other));
  });
  return found;
}

/// Tells the approver that the run is a retry, or they could mistake a second payment for the
/// first. It is empty in any other run.
std::string note_on_retry(const active_step& step, approval_kind kind) {
  constexpr std::size_t most_named = 10;
  const auto& earlier = step.run.record.retry_of;
  if (!earlier)
    return {};
  auto note = fmt::format("\n\nThis run is a retry of {}.", to_string(*earlier));
  if (kind == approval_kind::in_doubt)
    return note;
  note += runnable(step.spec).describe_reuse(step, *earlier);
  auto writes = writes_to_come_again(step, *earlier);
  if (writes.empty())
    return note;
  if (const auto count = writes.size(); count > most_named) {
    writes.resize(most_named);
    writes.push_back(fmt::format("and {} more", count - most_named));
  }
  return fmt::format("{} These steps wrote there, or may have, and could write again: {}.", note,
                     fmt::join(writes, ", "));
}

/// An approval covers the same amounts in their shortest spelling, such as 19.9 for 19.90.
std::string fingerprint_of(std::string_view action, const std::string& approved) {
  auto exact = sha256(action);
  if (approved.empty() || approved == exact)
    return exact;
  auto shortened = stored_json(action);
  shorten_numbers(shortened);
  return sha256(to_json(shortened));
}

/// A nested step without an `approval` of its own asks the approvers of the nearest step around it
/// that has one, since their approval was meant to cover it.
std::vector<std::string> approvers_of(const active_step& step) {
  if (step.spec.approval)
    return step.spec.approval->approvers;
  const auto& nest = step.at.nest;
  for (auto depth = step.at.tool ? 0 : nest.size(); depth-- > 0;)
    if (const auto& rule = step.run.outer_step(nest, depth).approval)
      return rule->approvers;
  return {};
}

void announce_approval(run_state& run, event_type event, const approval_id& id,
                       const approval_record& approval) {
  if (!run.is_private && !run.record.dry_run)
    announce(
        run.ctx, run.record.workspace, run.record.automation, event,
        [&] {
          return view_approval_under(run.ctx.rows, run.workspace.settings, id, approval,
                                     run.record);
        },
        run.record.trigger.depth);
}

/// Records how the cursor's approval ended, and makes the cursor ready.
approval_record close_approval(run_state& run, cursor& at, approval_decision decision,
                               bool skipped = false) {
  const approval_id id{at.step.approval_stamp, run.record.id};
  auto approval = load_existing<approval_record>(run.ctx.rows, keys::approval(id));
  decision.decided_at = run.ctx.now;
  approval.decision = decision;
  approval.skipped = skipped;
  // Storing the row may move its action to blobs, where `classes_of` does not look.
  const auto classes = classes_of(approval);
  approval.classes.assign(classes.begin(), classes.end());
  run.ctx.rows.put(keys::approval(id), approval);
  relist_approval(run.ctx.rows, run.record.workspace, id, approval_status::pending,
                  decision.status);
  announce_approval(run, event_type::approval_decided, id, approval);
  run.note(at.step.address, entries::decision{.decided = decision, .id = id, .skipped = skipped});
  auto& step = run.edit_step(at.step.address);
  step.status = step_status::running;
  if (approval.kind != approval_kind::in_doubt)
    step.approval = std::move(decision);
  at.step.phase = step_phase::ready;
  at.step.wake_at = never;
  return approval;
}

/// Refuses the request if the caller cannot make this decision, and gives whether it did.
bool refuse_decision(run_state& run, const approval_record& approval,
                     const decide_approval& command) {
  const auto& earlier = approval.decision;
  const auto& settings = run.workspace.settings;
  if (earlier.status != approval_status::pending)
    run.ctx.refuse(response_code::conflict,
                   fmt::format("This approval is already {}{}{}.", name_of(earlier.status),
                               earlier.decided_by.empty() ? "" : " by ", earlier.decided_by));
  else if (!settings.fault.empty())
    run.ctx.refuse(response_code::conflict,
                   no_longer_valid("A setting of the workspace", settings.fault));
  else if (auto reason = why_may_not_decide(*run.ctx.caller, approval, settings))
    run.ctx.refuse(response_code::forbidden, *std::move(reason));
  else if (command.skip && approval.kind != approval_kind::in_doubt)
    run.ctx.refuse(response_code::invalid, "Only an approval of kind in_doubt can be skipped.",
                   {{"skip", "leave it out, or reject the step"}});
  return run.ctx.reply.refused();
}

void record_decision(run_state& run, const approval_id& id, const approval_record& approval) {
  const auto& decision = approval.decision;
  object_writer details;
  details.text("automation", run.record.automation)
      .text("run_id", to_string(id.run))
      .text("step", approval.step)
      .text_or_null("comment", run.is_private ? "" : decision.comment);
  if (approval.skipped)
    details.boolean("skipped", true);
  run.ctx.audit(run.record.workspace, fmt::format("approval.{}", name_of(decision.status)),
                to_string(id), details.finish());
  if (approval.kind == approval_kind::in_doubt)
    return;
  if (decision.status == approval_status::rejected)
    run.report(trust_report::event::rejected, approval.classed_as);
  else if (approval.classed_as)
    run.report(trust_report::event::approved, approval.classed_as);
}

/// Once a person has let one write of a restored run go, its later writes are not in doubt. Calls
/// that are open beside that one still are.
void end_restore_doubt(run_state& run, cursor& approved) {
  if (!approved.step.call.last.is_write())
    return;
  if (std::exchange(run.record.restored, false))
    for (auto& at : run.record.cursors)
      at.restored = !at.step.loop && !at.step.agent;
  approved.restored = false;
}

void go_ahead(run_state& run, cursor& at, const approval_record& approval) {
  at.step.approved_fingerprint = approval.action.with_text(run.ctx.rows, sha256);
  if (approval.kind == approval_kind::in_doubt)
    end_restore_doubt(run, at);
}

} // namespace

consent consent_for(const active_step& step, std::string_view action) {
  // A step's approval never covers an agent's own calls.
  return {step.spec.approval && !step.at.tool,
          fingerprint_of(action, step.at.step.approved_fingerprint),
          step.at.step.approved_fingerprint, false, step.progress().cleared_rules};
}

std::optional<gate::clearance> is_cleared(const active_step& step, std::string_view type,
                                          const std::function<json::object()>& describe,
                                          std::vector<action_class> covered) {
  // Describing the step can be costly, and without an approval no rule looks at it.
  if (!step.spec.approval)
    return gate::clear_question();
  const auto details = step.run.secrets.shown(describe ? describe() : json::object{});
  auto action = object_writer{}.text("type", type).merge(to_json(details)).finish();
  const auto ruling = gate::judge(consent_for(step, action));
  if (const auto* cleared = std::get_if<gate::clearance>(&ruling))
    return *cleared;
  question asked{approval_kind::step, std::move(action), std::get<gate::ask>(ruling).why,
                 covered.empty() ? std::nullopt : std::optional{covered.back()},
                 std::move(covered)};
  if (step.run.record.dry_run)
    pass_approval(step, asked);
  else
    ask_approval(step, std::move(asked));
  return std::nullopt;
}

void pass_approval(const active_step& step, const question& asked) {
  auto message = message_for(step, asked);
  if (!succeeded(step, message))
    return;
  step.run.mask(*message);
  step.note(entries::rehearsed{
      .would = "ask", .reason = shorten(*message, longest_message), .action = asked.action});
  step.record().approval = {approval_status::approved, {}, step.time(), "rehearsal"};
  step.at.step.approved_fingerprint = sha256(asked.action);
}

void ask_approval(const active_step& step, question asked) {
  auto message = message_for(step, asked);
  if (!succeeded(step, message))
    return;
  auto& run = step.run;
  run.mask(*message);
  const auto kind = asked.kind;
  approval_record approval{.kind = kind,
                           .step = step.address(),
                           .message =
                               shorten(*message, longest_message) + note_on_retry(step, kind),
                           .action = std::move(asked.action),
                           .classed_as = asked.classed_as,
                           .classes = std::move(asked.classes)};
  approval.approvers = approvers_of(step);
  if (const auto& rule = step.spec.approval;
      rule && rule->expires_after && kind != approval_kind::in_doubt)
    approval.expires_at = step.time() + *rule->expires_after;
  auto& last_stamp = run.record.last_approval_stamp;
  last_stamp = std::max(step.time(), last_stamp.value_or(instant{}) + duration{1});
  const approval_id id{*last_stamp, run.record.id};
  run.ctx.rows.put(keys::approval(id), approval);
  relist_approval(run.ctx.rows, run.record.workspace, id, std::nullopt, approval_status::pending);
  announce_approval(run, event_type::approval_requested, id, approval);
  step.note(entries::approval_requested{.id = id, .kind = kind, .message = approval.message});
  step.record().status = step_status::awaiting_approval;
  step.at.step.phase = step_phase::awaiting_approval;
  step.at.step.approval_stamp = id.stamp;
  step.at.step.plan_wake(approval.expires_at, step.time());
}

void decide_on(run_state& run, const decide_approval& command) {
  const approval_id id{command.stamp, run.record.id};
  const auto asked = load<approval_record>(run.ctx.rows, keys::approval(id));
  if (!asked)
    return run.ctx.refuse(response_code::not_found, no_such("approval", to_string(id)));
  if (refuse_decision(run, *asked, command))
    return;
  auto* at = run.find_cursor([&](const cursor& one) {
    return one.step.phase == step_phase::awaiting_approval && one.step.approval_stamp == id.stamp;
  });
  if (at == nullptr)
    throw unreadable_row{"no step waits for a pending approval"};
  const auto& decider = run.ctx.caller->email;
  auto comment = command.comment;
  run.mask(comment);
  const auto approval =
      close_approval(run, *at,
                     {command.approve ? approval_status::approved : approval_status::rejected,
                      decider,
                      {},
                      comment},
                     command.skip);
  if (approval.kind != approval_kind::in_doubt)
    run.edit_step(at->step.address).sealed_comment =
        comment == command.comment
            ? ""
            : run.ctx.node.sealer().seal(to_json(json::value(command.comment)));
  record_decision(run, id, approval);
  run.ctx.respond(response_code::ok, view_approval_under(run.ctx.rows, run.workspace.settings, id,
                                                         approval, run.record));
  auto rejection = fmt::format("rejected by {}{}{}", decider, comment.empty() ? "" : ": ", comment);
  if (command.approve && command.skip)
    run.warn(at->step.address,
             fmt::format("it is not known whether its write happened; {} chose to go on without "
                         "repeating it",
                         decider));
  if (!command.approve && approval.kind == approval_kind::tool_call && !command.stop)
    step_failed({run, *at}, error_cause::rejected, "this call was " + rejection);
  else if (!command.approve)
    stop_run(run, {error_cause::rejected, std::move(rejection), at->step.address});
  else if (command.skip)
    skip_step({run, *at}, fmt::format("{} chose to go on without repeating the call", decider));
  else
    go_ahead(run, *at, approval);
}

void expire_approval(const active_step& step) {
  close_approval(step.run, step.at, {approval_status::expired});
  stop_run(step.run, {error_cause::approval_expired, "nobody decided before the approval expired",
                      step.address()});
}

void withdraw_approval(run_state& run, cursor& at) {
  if (at.step.phase == step_phase::awaiting_approval)
    close_approval(run, at, {approval_status::cancelled});
}

} // namespace reeve
