#include "runtime/run/approvals.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/views/object_writer.hpp"
#include "runtime/views/runs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t longest_message = 20'000;

result<std::string> message_for(const active_step& step, approval_kind kind, std::string_view why) {
  if (kind == approval_kind::in_doubt)
    return std::string{why};
  const auto& rule = step.spec.approval;
  auto message = rule && rule->message ? rule->message->render_text(step.data())
                                       : fmt::format("Approve step {}?", step.address());
  if (message && !why.empty())
    message->append(" ").append(why);
  return message;
}

/// `role:NAME` also admits the roles above it.
bool may_decide(const member_record& member, const std::vector<std::string>& approvers) {
  const auto admits = [&](std::string_view entry) {
    constexpr std::string_view prefix = "role:";
    if (!entry.starts_with(prefix))
      return equals_ignoring_case(entry, member.email);
    const auto role = named<member_role>(entry.substr(prefix.size()));
    return role && member.role >= *role;
  };
  return member.role >= member_role::member &&
         (approvers.empty() || std::any_of(approvers.begin(), approvers.end(), admits));
}

/// Records how the cursor's approval ended, and lets the cursor go.
approval_record settle(run_state& run, cursor& at, approval_decision decision) {
  const approval_id id{at.step.approval_stamp, run.record.id};
  auto approval = load_existing<approval_record>(run.now.rows, keys::approval(id));
  decision.decided_at = run.now.now;
  approval.decision = decision;
  run.now.rows.put(keys::approval(id), approval);
  relist_approval(run.now.rows, run.record.workspace, id, approval_status::pending,
                  decision.status);
  run.note("decision", at.step.address,
           object_writer{view_decision(decision)}.text("approval_id", to_string(id)).finish());
  auto& step = run.edit_step(at.step.address);
  step.status = step_status::running;
  if (approval.kind == approval_kind::step)
    step.approval = std::move(decision);
  at.step.phase = step_phase::ready;
  at.step.wake_at = never;
  return approval;
}

/// The reason for a 409, a 403 or a 422, if there is one.
bool refuse_decision(run_state& run, const approval_record& approval,
                     const decide_approval& command) {
  const auto& earlier = approval.decision;
  if (earlier.status != approval_status::pending)
    run.now.refuse(409, fmt::format("This approval is already {}{}{}.", name_of(earlier.status),
                                    earlier.decided_by.empty() ? "" : " by ", earlier.decided_by));
  else if (!may_decide(*run.now.caller, approval.approvers))
    run.now.refuse(403,
                   fmt::format("{} is not among this step's `approvers`.", run.now.caller->email));
  else if (command.skip && approval.kind != approval_kind::in_doubt)
    run.now.refuse(422, "Only an approval of kind in_doubt can be skipped.",
                   {{"skip", "leave it out, or reject the step"}});
  return run.now.reply.refused();
}

} // namespace

proposal propose(const active_step& step, action_class harm, std::string_view action) {
  return {harm, step.spec.approval.has_value(), sha256(action), step.at.step.approved_fingerprint,
          step.at.covered};
}

bool is_cleared(const active_step& step, std::string_view type, std::string_view detail_name,
                const json::value* detail) {
  // Describing the action can be costly, and without an approval no rule looks at it.
  if (!step.spec.approval)
    return true;
  object_writer writer;
  writer.text("type", type);
  if (detail != nullptr)
    writer.raw(detail_name, to_json(*detail));
  auto action = writer.finish();
  const auto verdict = gate::judge(propose(step, action_class::read, action));
  if (const auto* ask = std::get_if<gate::ask>(&verdict))
    ask_approval(step, approval_kind::step, std::move(action), ask->why);
  return std::holds_alternative<gate::pass>(verdict);
}

void ask_approval(const active_step& step, approval_kind kind, std::string action,
                  std::string_view why) {
  auto message = message_for(step, kind, why);
  if (!succeeded(step, message))
    return;
  auto& run = step.run;
  run.mask(*message);
  approval_record approval{kind, step.address(), shorten(*message, longest_message),
                           std::move(action)};
  if (const auto& rule = step.spec.approval) {
    approval.approvers = rule->approvers;
    if (rule->expires_after && kind == approval_kind::step)
      approval.expires_at = step.time() + *rule->expires_after;
  }
  auto& last_stamp = run.record.last_approval_stamp;
  last_stamp = std::max(step.time(), last_stamp.value_or(instant{}) + duration{1});
  const approval_id id{*last_stamp, run.record.id};
  run.now.rows.put(keys::approval(id), approval);
  relist_approval(run.now.rows, run.record.workspace, id, std::nullopt, approval_status::pending);
  step.note("approval_requested", object_writer{}
                                      .text("approval_id", to_string(id))
                                      .text("kind", name_of(kind))
                                      .text("message", approval.message)
                                      .finish());
  step.record().status = step_status::awaiting_approval;
  step.at.step.phase = step_phase::awaiting_approval;
  step.at.step.approval_stamp = id.stamp;
  step.at.step.wake_at = approval.expires_at;
}

void decide_on(run_state& run, const decide_approval& command) {
  const approval_id id{command.stamp, run.record.id};
  const auto asked = load<approval_record>(run.now.rows, keys::approval(id));
  if (!asked)
    return run.now.refuse(404, no_such("approval", to_string(id)));
  if (refuse_decision(run, *asked, command))
    return;
  auto& cursors = run.record.cursors;
  const auto at = std::find_if(cursors.begin(), cursors.end(), [&](const cursor& one) {
    return one.step.phase == step_phase::awaiting_approval && one.step.approval_stamp == id.stamp;
  });
  if (at == cursors.end())
    throw unreadable_row{"no step waits for a pending approval"};
  const auto& decider = run.now.caller->email;
  const auto approval =
      settle(run, *at,
             {command.approve ? approval_status::approved : approval_status::rejected,
              decider,
              {},
              command.comment});
  run.now.respond(200, view_approval(id, approval, run.record));
  if (!command.approve)
    stop_run(run, {error_cause::rejected,
                   fmt::format("rejected by {}{}{}", decider, command.comment.empty() ? "" : ": ",
                               command.comment),
                   at->step.address});
  else if (command.skip)
    skip_step({run, *at}, fmt::format("{} chose to go on without repeating the call", decider));
  else
    at->step.approved_fingerprint = sha256(approval.action);
}

void expire_approval(const active_step& step) {
  settle(step.run, step.at, {approval_status::expired});
  stop_run(step.run, {error_cause::approval_expired, "nobody decided before the approval expired",
                      step.address()});
}

void withdraw_approval(run_state& run, cursor& at) {
  if (at.step.phase == step_phase::awaiting_approval)
    settle(run, at, {approval_status::cancelled});
}

} // namespace reeve
