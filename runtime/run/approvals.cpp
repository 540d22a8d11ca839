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
#include "runtime/definition/automation.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/scanning.hpp"
#include "runtime/run/approval_terms.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/scripts.hpp"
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

/// A dry run goes on with the defaults. If an input has none, it lacks what the step would give.
void assume_inputs(const active_step& step, approval_decision& decision) {
  const auto& rules = step.spec.approval.value().inputs;
  if (std::ranges::all_of(rules,
                          [](const input_rule& rule) { return rule.fallback || !rule.required; }))
    decision.inputs = to_json(*complete_inputs(rules, {}));
  else
    step.record().withheld = true;
}

void escalate(const active_step& step, const approval_id& id, approval_record approval) {
  approval.is_escalated = true;
  store_approval(step.run, id, approval);
  announce_approval(step.run, event_type::approval_escalated, id, approval);
  const auto& to = approval.terms.escalate_to;
  step.note(entries::approval_escalated{id, to_json(json::array(to.begin(), to.end()))});
  step.at.step.plan_wake(next_change_of(approval), step.time());
}

} // namespace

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

void store_approval(run_state& run, const approval_id& id, approval_record& approval) {
  // Storing the row may move its action to blobs, where `classes_of` does not look.
  const auto classes = classes_of(approval);
  approval.classes.assign(classes.begin(), classes.end());
  run.ctx.rows.put(keys::approval(id), approval);
}

approval_record close_approval(run_state& run, cursor& at, approval_decision decision,
                               bool skipped) {
  const approval_id id{at.step.approval_stamp, run.record.id};
  auto approval = load_existing<approval_record>(run.ctx.rows, keys::approval(id));
  decision.decided_at = run.ctx.now;
  approval.decision = decision;
  approval.skipped = skipped;
  store_approval(run, id, approval);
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

result<json::value, diagnostics> complete_inputs(const std::vector<input_rule>& rules,
                                                 json::object given) {
  // Later steps can then name every input.
  for (const auto& rule : rules)
    given.emplace(rule.name, nullptr);
  return apply_inputs(rules, std::move(given));
}

std::string describe_question(const active_step& step, std::string_view type,
                              json::object details) {
  return object_writer{}
      .text("type", type)
      .merge(to_json(step.run.secrets.shown(std::move(details))))
      .finish();
}

bool evaluate_message(const active_step& step) {
  return !step.spec.approval || evaluate_once(step, step.spec.approval->scripts);
}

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
  auto action = describe_question(step, type, describe ? describe() : json::object{});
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

void update_message(const active_step& step, approval_record& approval) {
  constexpr std::string_view remark = "\n\nThe action has been changed since this was written.";
  const auto& rule = step.spec.approval.value();
  if (!rule.message || step.spec.kind->traits().nests != nesting::items)
    return;
  // It may total the items, and its scripts cannot be evaluated within this decision.
  auto message = rule.scripts.empty() ? render_shown(step.data(), *rule.message) : fault{};
  if (message) {
    step.run.mask(*message);
    approval.message = shorten(*message, longest_message) + note_on_retry(step, approval.kind);
  } else if (!approval.message.ends_with(remark)) {
    approval.message += remark;
  }
}

void pass_approval(const active_step& step, const question& asked) {
  if (asked.kind == approval_kind::step && !evaluate_message(step))
    return;
  auto message = message_for(step, asked);
  if (!succeeded(step, message))
    return;
  step.run.mask(*message);
  step.note(entries::rehearsed{
      .would = "ask", .reason = shorten(*message, longest_message), .action = asked.action});
  auto& decision = step.record().approval.emplace(
      approval_decision{approval_status::approved, {}, step.time(), "rehearsal"});
  if (asked.kind == approval_kind::step && step.spec.approval &&
      !step.spec.approval->inputs.empty())
    assume_inputs(step, decision);
  step.at.step.approved_fingerprint = sha256(asked.action);
}

void ask_approval(const active_step& step, question asked) {
  if (asked.kind == approval_kind::step && !evaluate_message(step))
    return;
  auto message = message_for(step, asked);
  if (!succeeded(step, message))
    return;
  auto& run = step.run;
  run.mask(*message);
  // If the step comes to ask again, the message must say what is true then.
  if (step.spec.approval)
    std::erase(step.at.step.kept_scripts, step.spec.approval->scripts.name);
  const auto kind = asked.kind;
  approval_record approval{.kind = kind,
                           .step = step.address(),
                           .message =
                               shorten(*message, longest_message) + note_on_retry(step, kind),
                           .action = std::move(asked.action),
                           .classed_as = asked.classed_as,
                           .classes = std::move(asked.classes)};
  set_terms(step, approval);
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
  step.at.step.plan_wake(next_change_of(approval), step.time());
}

void escalate_or_expire(const active_step& step) {
  const approval_id id{step.at.step.approval_stamp, step.run.record.id};
  auto approval = load_existing<approval_record>(step.run.ctx.rows, keys::approval(id));
  if (approval.expires_at > step.time() && !approval.is_escalated &&
      approval.terms.escalates_at != never)
    return escalate(step, id, std::move(approval));
  close_approval(step.run, step.at, {approval_status::expired});
  constexpr const char* reason = "nobody decided before the approval expired";
  if (approval.kind == approval_kind::step && step.spec.approval &&
      step.spec.approval->continues_on_expiry)
    skip_step(step, reason);
  else
    stop_run(step.run, {error_cause::approval_expired, reason, step.address()});
}

void withdraw_approval(run_state& run, cursor& at) {
  if (at.step.phase == step_phase::awaiting_approval)
    close_approval(run, at, {approval_status::cancelled});
}

} // namespace reeve
