#include "runtime/run/judge.hpp"

#include "runtime/access/needs.hpp"
#include "runtime/agent/cost.hpp"
#include "runtime/agent/verdict.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/model_calls.hpp"

namespace reeve {

std::optional<std::string> consult_judge(const active_step& step, const gate::consult& open) {
  auto& progress = step.progress();
  if (progress.trial_digest == open.digest && !progress.trial_refusal.empty())
    return progress.trial_refusal;
  const auto& workspace = step.run.workspace;
  const auto& name = workspace.settings.judge_model;
  if (const auto lacks =
          unmet(workspace, std::array{reference{reference::kind::model, name}}, true);
      !lacks.empty())
    return "it has no `match`, so it needs a judge, but " + lacks.front().message;
  const auto& judge = *workspace.find(resource_kind::model, name);
  model_request request{.messages = question_for_judge(open.rule, open.action),
                        .tools = {verdict_tool()}};
  // What was cut to fit could be the very part that breaks the rule.
  if (size_of(request.messages) > room_for_input(*judge.model))
    return "the action is too large for the judge to read whole; give the rule a `match`, or a "
           "narrower `scope`";
  progress.rule_on_trial = open.rule;
  progress.trial_digest = open.digest;
  progress.trial_refusal.clear();
  const auto input_tokens = most_tokens_in(request.messages, request.tools);
  ask_model(step, gate::clear_question(), judge, std::move(request), input_tokens,
            call_purpose::judge);
  return std::nullopt;
}

void receive_verdict(const active_step& step, const call_outcome& outcome) {
  charge_model_call(step, outcome);
  auto& progress = step.progress();
  judgement given;
  if (const auto* failure = std::get_if<call_failure>(&outcome)) {
    if (plan_retry(step, retryable_error_of(step, *failure)))
      return;
    given.reason = "the judge could not be asked: " + failure->message;
  } else {
    given = read_verdict(std::get<model_reply>(outcome));
  }
  step.run.mask(given.reason);
  progress.failures_in_preparing = 0;
  if (!given.allow) {
    progress.trial_refusal = std::move(given.reason);
    return;
  }
  progress.cleared_rules.push_back(progress.trial_digest);
  step.note(entries::verdict{
      .allow = true, .rule = std::exchange(progress.rule_on_trial, {}), .reason = given.reason});
}

} // namespace reeve
