#include "runtime/run/approval_decisions.hpp"

#include "runtime/access/approvers.hpp"
#include "runtime/api/approvals.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t most_changes = 100;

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
  else if (command.approve &&
           std::ranges::count(approval.terms.excluded, run.ctx.caller->number) > 0)
    run.ctx.refuse(
        response_code::forbidden,
        fmt::format("This step has `exclude_starter`, and {} {}, so somebody else must approve.",
                    run.ctx.caller->email,
                    run.record.starters.empty() ? "saved the automation" : "started the run"));
  else if (command.approve && command.revision.value_or(approval.revision) != approval.revision)
    run.ctx.refuse(
        response_code::conflict,
        fmt::format(
            "Somebody has changed this action since you saw it. Look at it again, in the web "
            "app or with `reeve show {}`.",
            to_string(run.record.id)));
  else if (approval.has_drops && !command.revision &&
           (!command.drop.empty() || !command.edits.empty()))
    run.ctx.refuse(
        response_code::conflict,
        fmt::format("Items have been dropped, so an index may no longer mean the item that you "
                    "saw. Look at them again, and give `revision: {}`.",
                    approval.revision));
  return run.ctx.reply.refused();
}

object_writer audit_details(const run_state& run, const approval_record& approval) {
  object_writer details;
  details.text("automation", run.record.automation)
      .text("run_id", to_string(run.record.id))
      .text("step", approval.step);
  return details;
}

void record_decision(run_state& run, const approval_id& id, const approval_record& approval) {
  const auto& decision = approval.decision;
  auto details = audit_details(run, approval);
  details.text_or_null("comment", run.is_private ? "" : decision.comment);
  if (approval.skipped)
    details.boolean("skipped", true);
  if (!decision.inputs.empty())
    details.raw("inputs", decision.inputs);
  run.ctx.audit(run.record.workspace, fmt::format("approval.{}", name_of(decision.status)),
                to_string(id), details.finish());
  if (approval.kind == approval_kind::in_doubt)
    return;
  if (decision.status == approval_status::rejected)
    run.report(trust_report::event::rejected, approval.classed_as);
  else if (approval.classed_as && approval.changes.empty()) // What needed mending earns no trust.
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

void start_count_again(approval_record& approval) {
  approval.votes.clear();
  ++approval.revision;
}

void make_changes(const active_step& step, const approval_id& id, approval_record& approval,
                  const decide_approval& command) {
  auto& run = step.run;
  auto wanted = read_changes(approval, command);
  if (wanted.edits.empty() && wanted.drop.empty())
    return;
  if (approval.changes.size() == most_changes)
    throw unfit_change{
        {"edits", fmt::format("an action can be changed {} times at most", most_changes)}};
  run.is_revising = true;
  revision made;
  try {
    made = runnable(step.spec).revise(step, std::move(wanted));
  } catch (const unusable_value& why) {
    throw unfit_change{{"edits", why.what()}};
  } catch (const missing_secret& lack) {
    throw unfit_change{{"edits", lack.what()}};
  }
  const bool has_changed = !made.edits.empty() || !made.dropped.empty();
  if (has_changed)
    update_message(step, approval);
  run.is_revising = false;
  if (!has_changed)
    return;
  const auto change = object_writer{}
                          .text("by", run.ctx.caller->email)
                          .time("at", step.time())
                          .raw("edits", to_json(made.edits))
                          .raw("dropped", to_json(made.dropped))
                          .finish();
  approval.action = std::move(made.action);
  approval.changes.emplace_back(change);
  approval.has_drops |= !made.dropped.empty();
  start_count_again(approval);
  step.note(entries::approval_changed{id, change});
  run.ctx.audit(run.record.workspace, "approval.changed", to_string(id),
                audit_details(run, approval).merge(change).finish());
}

/// What the steps inside it have done with earlier inputs cannot be done again with others.
void refuse_unsettled(const active_step& step, const json::value& inputs) {
  if (step.record().settled_inputs.empty())
    return;
  for (const auto settled = step.run.secrets.open(step.record().settled_inputs);
       const auto& entry : settled.as_object())
    if (const auto* given = member(inputs, entry.key());
        given != nullptr && !same_json(*given, entry.value()))
      throw unfit_change{
          {fmt::format("inputs.{}", std::string_view{entry.key()}),
           "the run that this one retries has already acted on another value; give that one "
           "again, or retry with `from_step` to begin anew"}};
}

/// Those that one person of a quorum has given stand until another gives others.
void take_inputs(const active_step& step, approval_record& approval,
                 const decide_approval& command) {
  const auto given = command.inputs.value_or(json::object{});
  const auto& none = std::vector<input_rule>{};
  const auto& rules = approval.terms.inputs.empty() ? none : step.spec.approval.value().inputs;
  for (const auto& entry : given)
    if (std::ranges::count(rules, entry.key(), &input_rule::name) == 0)
      throw unfit_change{{fmt::format("inputs.{}", std::string_view{entry.key()}),
                          "this step's `approval` asks for no such input"}};
  if (rules.empty())
    return;
  auto& secrets = step.run.secrets;
  auto& sealed = step.record().sealed_inputs;
  auto& shown = approval.decision.inputs;
  const auto earlier = shown.empty()    ? json::value(json::object{})
                       : sealed.empty() ? stored_json(shown)
                                        : secrets.open(sealed);
  auto merged = earlier.as_object();
  for (const auto& entry : given)
    if (entry.value() != json::value(hidden_credential) || !merged.contains(entry.key()))
      merged[entry.key()] = entry.value();
  auto inputs = complete_inputs(rules, std::move(merged));
  if (!inputs)
    throw unfit_change{{"inputs." + inputs.error().front().path, inputs.error().front().message}};
  refuse_unsettled(step, *inputs);
  if (!shown.empty() && !same_json(earlier, *inputs))
    start_count_again(approval);
  guarded_value guarded{*std::move(inputs)};
  if (is_sensitive(step)) {
    guarded.masked = guarded.value;
    for (auto& entry : guarded.masked->as_object())
      entry.value() = hidden_credential;
  }
  secrets.guard(guarded);
  const auto stored = secrets.store(guarded);
  shown = stored.masked.head();
  sealed = stored.sealed.head();
}

/// Gives how many more people must approve.
std::uint32_t count_vote(run_state& run, approval_record& approval, const std::string& comment) {
  const auto& voter = *run.ctx.caller;
  std::erase_if(approval.votes, [&](const approval_vote& vote) {
    const auto* member = run.workspace.find_member(vote.member);
    return member == nullptr || why_may_not_decide(*member, approval, run.workspace.settings);
  });
  if (std::ranges::count(approval.votes, voter.number, &approval_vote::member) == 0)
    approval.votes.push_back({voter.number, voter.email, run.ctx.now, comment});
  else
    run.ctx.refuse(response_code::conflict,
                   fmt::format("{} has already approved this, and it takes {} different people.",
                               voter.email, approval.terms.quorum));
  return approval.terms.quorum - static_cast<std::uint32_t>(approval.votes.size());
}

void show_approval(run_state& run, const approval_id& id, const approval_record& approval) {
  run.ctx.respond(response_code::ok, view_approval_under(run.ctx.rows, run.workspace.settings, id,
                                                         approval, run.record));
}

/// False if the approval stays pending, in which case this has responded.
bool take_yes(const active_step& step, const approval_id& id, approval_record& approval,
              const decide_approval& command, const std::string& comment) {
  auto& run = step.run;
  hold_files(run, command.files);
  make_changes(step, id, approval, command);
  take_inputs(step, approval, command);
  // Going on without a write in doubt does nothing that needs a second pair of eyes.
  const auto missing = command.skip ? 0 : count_vote(run, approval, comment);
  if (run.ctx.reply.refused())
    return false;
  store_approval(run, id, approval);
  if (missing == 0)
    return true;
  step.note(entries::approval_given{id, run.ctx.caller->email, comment, missing});
  run.ctx.audit(run.record.workspace, "approval.given", to_string(id),
                audit_details(run, approval).text_or_null("comment", comment).finish());
  show_approval(run, id, approval);
  return false;
}

void follow_no(const active_step& step, const approval_record& approval, bool stops_agent) {
  const auto& decision = approval.decision;
  auto rejection = fmt::format("rejected by {}{}{}", decision.decided_by,
                               decision.comment.empty() ? "" : ": ", decision.comment);
  if (approval.kind == approval_kind::tool_call && !stops_agent)
    step_failed(step, error_cause::rejected, "this call was " + rejection);
  else if (approval.terms.continues_on_reject)
    skip_step(step, std::move(rejection));
  else
    stop_run(step.run, {error_cause::rejected, std::move(rejection), step.address()});
}

void go_on_without_write(const active_step& step, std::string_view decider) {
  step.run.warn(step.address(),
                fmt::format("it is not known whether its write happened; {} chose to go on without "
                            "repeating it",
                            decider));
  skip_step(step, fmt::format("{} chose to go on without repeating the call", decider));
}

} // namespace

void decide_on(run_state& run, const decide_approval& command) {
  const approval_id id{command.stamp, run.record.id};
  auto asked = load<approval_record>(run.ctx.rows, keys::approval(id));
  if (!asked)
    return run.ctx.refuse(response_code::not_found, no_such("approval", to_string(id)));
  if (refuse_decision(run, *asked, command))
    return;
  auto* at = run.find_cursor([&](const cursor& one) {
    return one.step.phase == step_phase::awaiting_approval && one.step.approval_stamp == id.stamp;
  });
  if (at == nullptr)
    throw unreadable_row{"no step waits for a pending approval"};
  const active_step step{run, *at};
  const auto& decider = run.ctx.caller->email;
  auto comment = command.comment;
  run.mask(comment);
  if (command.approve && !take_yes(step, id, *asked, command, comment))
    return;
  const auto approval = close_approval(
      run, *at,
      {.status = command.approve ? approval_status::approved : approval_status::rejected,
       .decided_by = decider,
       .comment = comment,
       .inputs = command.approve ? asked->decision.inputs : ""},
      command.skip);
  if (approval.kind != approval_kind::in_doubt)
    step.record().sealed_comment =
        comment == command.comment
            ? ""
            : run.ctx.node.sealer().seal(to_json(json::value(command.comment)));
  record_decision(run, id, approval);
  show_approval(run, id, approval);
  if (!command.approve)
    follow_no(step, approval, command.stop);
  else if (command.skip)
    go_on_without_write(step, decider);
  else
    go_ahead(run, *at, approval);
}

} // namespace reeve
