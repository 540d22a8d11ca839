#include "runtime/steps/agent/checks.hpp"

#include "runtime/agent/check_decision.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/step.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/agent/memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Whether the call at `address` was of a tool that the check may look with.
bool is_look(const active_step& step, const std::string& address) {
  auto& rows = step.run.ctx.rows;
  const auto picked = load_existing<picked_call>(
      rows, keys::part(step.run.record.id, keys::run_part::picked_call, address, 0));
  return picked.name != finish_check_name &&
         std::ranges::any_of(
             load_existing<std::vector<offered_tool>>(rows, step.key(keys::run_part::offers)),
             [&](const offered_tool& one) {
               return !one.is_withheld && one.offer.name == picked.name;
             });
}

/// Says why the check saw nothing, if none of its reads succeeded, and either one failed or a
/// connector was left out.
std::optional<std::string> why_blind(const active_step& step) {
  std::optional<std::string> why;
  if (const auto lack = text_member(step.run.stimulus(), "unready"); !lack.empty())
    why = lack;
  for (std::uint32_t number = 0; number < step.at.step.agent.value().calls_made; ++number) {
    const auto address = fmt::format("{}[{}]", step.address(), number);
    const auto call = step.run.find_step(address).value();
    if (call.status == step_status::succeeded)
      return std::nullopt;
    if (is_look(step, address))
      why = "every call failed: " + call.error;
  }
  return why;
}

/// Only the model's own words are masked, since the watcher reads the rest of the masked output.
void finish_with_decision(const active_step& step, const json::value& decision) {
  auto masked = decision;
  for (const auto* key : {"summary", "findings", "question", "notes"})
    if (auto* words = masked.as_object().if_contains(key))
      *words = step.run.secrets.shown(std::move(*words));
  guarded_value output{decision};
  if (masked != decision)
    output.masked = std::move(masked);
  finish_step_guarded(step, output);
}

} // namespace

bool finish_check(const active_step& step, const json::value& arguments) {
  const auto decision = read_check_decision(arguments);
  // A decision with a mask in it is not accepted, or the run that it starts would use the mask as
  // a value.
  if (!decision || repeats_mask(step, to_json(arguments)))
    return false;
  if (const auto why = decision->outcome == check_outcome::quiet ? why_blind(step) : std::nullopt)
    step_failed(step, error_cause::step_error, "the check saw nothing, since " + *why);
  else
    finish_with_decision(step, arguments);
  return true;
}

std::string why_not_finished(const json::value& arguments) {
  const auto decision = read_check_decision(arguments);
  return decision ? "call finish_check by itself, once you have seen what the other calls gave"
                  : decision.error().message;
}

void put_question(const active_step& step) {
  const auto decision = *read_check_decision(stored_json(
      step.run.ctx.rows, step.run.find_step(std::string{check_step_id}).value().output));
  if (decision.outcome != check_outcome::asked || !step.at.step.approved_fingerprint.empty())
    return finish_step_with_text(step, {});
  ask_approval(step, {approval_kind::question,
                      object_writer{}
                          .text("type", "run")
                          .text("summary", decision.summary)
                          .raw("findings", to_json(decision.findings))
                          .finish(),
                      decision.question});
}

} // namespace reeve
