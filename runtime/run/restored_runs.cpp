#include "runtime/run/restored_runs.hpp"

#include "runtime/run/step_endings.hpp"
#include "runtime/run/writes_in_doubt.hpp"

namespace reeve {
namespace {

/// The run that the backup lacks may have had another id, and so have sent another request.
bool quotes_run_id(const active_step& step, const action& planned) {
  auto text = to_json(planned.facts.args);
  if (const auto* request = std::get_if<http_request>(&planned.request))
    for (const auto& [name, value] : request->headers)
      text += value;
  return text.find(to_string(step.run.record.id)) != std::string::npos;
}

} // namespace

bool may_have_lost_keys(const active_step& step) {
  return step.run.restores > 0 && step.run.find_cursor([&step](const cursor& at) {
    return at.step.loop && at.step.loop->doubts_writes && step.at.is_inside(at);
  }) != nullptr;
}

bool doubt_after_restore(const active_step& step, const action& planned, std::string shown) {
  const bool lacks_keys = !step.at.step.was_doubted && may_have_lost_keys(step);
  if ((!step.run.record.restored && !step.at.restored && !lacks_keys) ||
      !planned.changes_the_outside())
    return false;
  // A model may have picked other calls the first time, which had other idempotency keys.
  const bool is_same_request =
      !step.at.tool && (step.run.record.key_seed.empty() || !quotes_run_id(step, planned)) &&
      (!lacks_keys || step.spec.idempotency_key);
  const auto rule = rule_for_doubt(step, planned.idempotent && is_same_request);
  if (rule == interrupt_rule::retry)
    return false;
  step.progress().last.classed_as = std::max(planned.facts.classed_as, action_class::write);
  step.at.step.was_doubted = true;
  mark_as_unknown(step);
  constexpr std::string_view unknown =
      "Reeve was restored from a backup, and the write may have happened since that was taken";
  if (rule == interrupt_rule::fail)
    step_failed(step, error_cause::interrupted, std::string{unknown});
  else
    ask_about_doubt(step, planned, std::move(shown), unknown);
  return true;
}

} // namespace reeve
