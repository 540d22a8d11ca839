#include "runtime/run/writes_in_doubt.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::string_view not_known = "; it is not known whether the write happened";

/// Names no button or flag, since the web app, the CLI and Slack all show it.
std::string question_about(const active_step& step, std::string_view why) {
  return fmt::format("Step {} is in doubt: {}. Look in the other service, and then choose whether "
                     "to repeat it, go on without it, or cancel the run.",
                     step.address(), why);
}

void ask_about_doubt(const active_step& step, const action& planned, std::string shown,
                     std::string message) {
  // One decision ends both this run's doubt and an earlier run's.
  step.record().in_doubt = false;
  ask_approval(step, {.kind = approval_kind::in_doubt,
                      .action = std::move(shown),
                      .why = std::move(message),
                      .classes = {planned.facts.natural_class, planned.facts.classed_as}});
}

/// Covers hidden values and headers too, since either may hold the key by which a service knows the
/// request. With `shown` in it, a guess at a hidden value never gives the same digest.
std::string digest_of_request(const action& planned, std::string_view shown) {
  constexpr std::size_t digest_bytes = 16;
  std::string text{shown};
  if (planned.facts.masked_args)
    append_json(text, planned.facts.args);
  if (const auto* request = std::get_if<http_request>(&planned.request))
    for (const auto& [name, value] : request->headers)
      if (!equals_ignoring_case(name, "authorization"))
        text += value;
  return sha256(text).substr(0, digest_bytes);
}

} // namespace

void remember_request(const active_step& step, const action& planned, std::string_view shown) {
  if (planned.facts.classed_as >= action_class::write && !step.progress().next)
    step.record().request_digest = digest_of_request(planned, shown);
}

void mark_as_unknown(const active_step& step) {
  mark_as_made(step);
  step.record().outcome_unknown = true;
}

interrupt_rule rule_for_doubt(const active_step& step, bool is_idempotent) {
  return step.spec.on_interrupt.value_or(is_idempotent ? interrupt_rule::retry
                                                       : interrupt_rule::ask);
}

bool put_in_doubt(const active_step& step, retryable_error what) {
  mark_as_unknown(step);
  const auto rule = step.run.stopping() ? interrupt_rule::fail
                                        : rule_for_doubt(step, step.progress().last.idempotent);
  if (rule == interrupt_rule::retry) {
    what.attempts_allowed = std::max(attempts_of(step), usual_attempts);
    return retry_or_fail(step, std::move(what));
  }
  what.message += not_known;
  if (rule == interrupt_rule::fail) {
    step_failed(step, error_cause::interrupted, std::move(what.message));
    return false;
  }
  step.progress().doubt = question_about(
      step, step.run.secrets.in_message(what.message + ", and the first call may still arrive"));
  return true;
}

bool fail_in_doubt(const active_step& step, retryable_error what) {
  if (step.at.tool && !step.progress().last.idempotent)
    return put_in_doubt(step, std::move(what));
  mark_as_unknown(step);
  what.message += not_known;
  return retry_or_fail(step, std::move(what));
}

void ask_about_doubt(const active_step& step, const action& planned, std::string shown,
                     std::string_view why) {
  // It counts as a write, so that approving it also ends the doubt of a restored run.
  auto& classed_as = step.progress().last.classed_as;
  classed_as = std::max(classed_as, action_class::write);
  ask_about_doubt(step, planned, std::move(shown), question_about(step, why));
}

bool ask_open_doubt(const active_step& step, const action& planned, const std::string& shown) {
  auto& message = step.progress().doubt;
  if (message.empty())
    return false;
  ask_about_doubt(step, planned, shown, std::exchange(message, {}));
  return true;
}

bool doubt_after_retry(const active_step& step, const action& planned, const std::string& shown) {
  const auto& record = step.record();
  if (!record.in_doubt || !planned.changes_the_outside())
    return false;
  // Whoever retries a command that ran to its end has seen how it failed.
  if (std::holds_alternative<sandbox_request>(planned.request) && !record.outcome_unknown)
    return false;
  // A service can de-duplicate only an identical request, and not one that a new run id or an edit
  // has changed.
  const bool has_changed = !record.request_digest.empty() && !step.progress().next &&
                           record.request_digest != digest_of_request(planned, shown);
  // `on_interrupt: fail` asks too: somebody is there now, and every further retry would fail again.
  if (rule_for_doubt(step, planned.idempotent && !has_changed) == interrupt_rule::retry)
    return false;
  ask_about_doubt(
      step, planned, shown,
      fmt::format("this run is a retry, and the write may have happened in an earlier one{}",
                  has_changed ? ", whose request differed" : ""));
  return true;
}

} // namespace reeve
