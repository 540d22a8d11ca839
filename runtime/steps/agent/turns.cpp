#include "runtime/steps/agent/turns.hpp"

#include "runtime/agent/check_decision.hpp"
#include "runtime/agent/check_prompt.hpp"
#include "runtime/agent/conversation.hpp"
#include "runtime/agent/cost.hpp"
#include "runtime/agent/offers.hpp"
#include "runtime/agent/output_format.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/model_calls.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/resources.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/agent/agent.hpp"
#include "runtime/steps/agent/attaching.hpp"
#include "runtime/steps/agent/checks.hpp"
#include "runtime/steps/agent/memory.hpp"
#include "runtime/steps/agent/opening.hpp"
#include "runtime/steps/agent/tool_calls.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using ending = model_reply::ending;

/// The first answer, and two more that are asked for if it misses the schema.
constexpr std::uint32_t most_answers = 3;

agent_progress& talk_of(const active_step& step) {
  return step.at.step.agent.value();
}

/// What people may see of a model's words.
std::string shown_words(const active_step& step, std::string_view text) {
  if (is_sensitive(step))
    return std::string{hidden_credential};
  return to_display(step.run.secrets.shown(json::value(text)));
}

/// The turn as it is stored, and sent back to the model.
chat_message masked_turn(run_state& run, const model_reply& reply) {
  chat_message turn{"assistant", reply.text, reply.calls, reply.verbatim};
  turn.text = to_display(run.secrets.shown(json::value(turn.text)));
  for (auto& call : turn.calls) {
    call.arguments = masked_arguments(run, call.arguments);
    run.mask(call.name);
  }
  return turn;
}

/// The provider's count is better than our guess, and makes the next reservation smaller.
void remember_count(agent_progress& talk, const std::optional<token_usage>& usage) {
  const auto counted =
      usage ? std::uint64_t{0} + usage->input + usage->cached_input + usage->cache_write : 0;
  if (counted == 0 || counted > std::numeric_limits<std::uint32_t>::max())
    return;
  talk.counted_tokens = counted;
  talk.counted_messages = talk.messages;
}

void window_was_too_small(const active_step& step, std::string_view said) {
  const auto* entry = need(step, resource_kind::model, agent_of(step).model);
  if (entry == nullptr)
    return;
  if (!shorten_conversation(step, *entry->model))
    return step_failed(step, error_cause::provider_error,
                       fmt::format("the conversation does not fit the window of the model \"{}\"; "
                                   "check its `context_tokens`, or give "
                                   "the step a shorter prompt or fewer tools: {}",
                                   agent_of(step).model, said));
  carry_on(step);
}

void was_cut_off(const active_step& step) {
  if (step.progress().last.cut_down)
    return step_failed(step, error_cause::cost_cap,
                       "the answer was cut off at what the money left could pay for; raise "
                       "`budget.cost_usd`, or the daily or monthly cap");
  step_failed(
      step, error_cause::step_error,
      fmt::format(
          "the answer was cut off; raise `max_output_tokens` of the model \"{}\", or ask for less",
          agent_of(step).model));
}

bool is_check(const active_step& step) {
  return step.run.record.id.role() == run_role::check;
}

void take_calls(const active_step& step, const std::vector<tool_call>& calls) {
  if (is_check(step) && calls.size() == 1 && calls.front().name == finish_check_name)
    if (const auto arguments = parse_json(calls.front().arguments);
        arguments && finish_check(step, *arguments))
      return;
  for (const auto& call : calls) {
    if (call.name == report_failure_name) {
      note_tool_call(
          step, {.id = call.id, .name = call.name, .arguments = shown_words(step, call.arguments)});
      const auto arguments = parse_json(call.arguments);
      const auto reason = arguments ? trim(text_member(*arguments, "reason")) : "";
      return step_failed(step, error_cause::agent_reported,
                         reason.empty() ? "the agent gave up, and gave no reason"
                                        : shown_words(step, reason));
    }
  }
  const auto* entry = need(step, resource_kind::model, agent_of(step).model);
  if (entry == nullptr)
    return;
  if (step.run.stopping())
    return step_failed(step, error_cause::cancelled,
                       "the run stopped before the agent's calls were made");
  carry_on(step);
  open_tool_calls(step, calls, room_for_input(*entry->model, talk_of(step).overflows));
}

/// Some models write the tool's arguments as their answer.
void take_answer_of_check(const active_step& step, std::string_view answer) {
  if (const auto arguments = json_in_text(answer); arguments && finish_check(step, *arguments))
    return;
  if (++talk_of(step).misses >= most_answers)
    return step_failed(
        step, error_cause::step_error,
        fmt::format("the model answered {} times without calling finish_check", most_answers));
  add_message(step, {"user", "Now call finish_check with your summary and decision."});
  carry_on(step);
}

void take_empty_answer(const active_step& step) {
  if (++talk_of(step).misses > 1)
    return step_failed(step, error_cause::step_error, "the model gave an empty answer twice");
  add_message(step, {"user", "Your reply was empty. Reply with the result of the task."});
  carry_on(step);
}

void take_answer(const active_step& step, std::string_view answer) {
  if (is_check(step))
    return take_answer_of_check(step, answer);
  if (trim(answer).empty() && !agent_of(step).task.output_schema)
    return take_empty_answer(step);
  auto output = read_answer(agent_of(step).task, answer);
  if (output) {
    if (repeats_mask(step, answer))
      step.run.warn(step.address(),
                    fmt::format("the answer has {} where a value was hidden from the "
                                "model",
                                hidden_credential));
    record_answer(step, shown_words(step, answer));
    return finish_step(step, *std::move(output));
  }
  const auto misses = ++talk_of(step).misses;
  if (misses >= most_answers || talk_of(step).turns >= agent_of(step).max_turns)
    return step_failed(step,
                       misses >= most_answers ? error_cause::step_error : error_cause::max_turns,
                       fmt::format("answer {} still misses `output_schema`: {}", misses,
                                   shown_words(step, output.error().message)));
  add_message(step, ask_again({step.run.secrets.in_message(output.error().message)}));
  step.progress().failures = 0;
}

void take_reply(const active_step& step, const model_reply& reply) {
  switch (reply.end) {
  case ending::refused:
    return step_failed(step, error_cause::provider_error,
                       "the model refused to answer: " + shown_words(step, reply.text));
  case ending::out_of_tokens:
    return was_cut_off(step);
  case ending::window_full:
    return window_was_too_small(step, "it filled up during the answer");
  case ending::discarded:
    retry_or_fail(step, {error_cause::provider_error, "the provider discarded the model's turn",
                         attempts_of(step)});
    return;
  case ending::paused:
  case ending::complete:
    break;
  }
  ++talk_of(step).turns;
  remember_count(talk_of(step), reply.usage);
  add_message(step, masked_turn(step.run, reply));
  if (reply.end == ending::paused)
    carry_on(step);
  else if (reply.calls.empty())
    take_answer(step, reply.text);
  else
    take_calls(step, reply.calls);
}

} // namespace

void begin_turn(const active_step& step, const agent_step& agent) {
  if (const auto& talk = step.at.step.agent; talk && talk->failure)
    return step_failed(step, *talk->failure);
  const auto* entry = need(step, resource_kind::model, agent.model);
  if (entry == nullptr)
    return;
  const auto& model = *entry->model;
  const auto prompt =
      step.spec.approval ? render_shown(step.data(), agent.task.prompt) : std::string{};
  const auto instructions = step.spec.approval && agent.task.instructions
                                ? render_shown(step.data(), *agent.task.instructions)
                                : std::string{};
  const auto files = step.spec.approval ? shown_files(step, agent) : json::value{};
  if (!succeeded(step, prompt) || !succeeded(step, instructions) || !succeeded(step, files))
    return;
  const auto cleared = is_cleared(step, "agent", [&] {
    json::object asked{{"model", agent.model}, {"base_url", model.base_url}, {"prompt", *prompt}};
    if (agent.task.instructions)
      asked["instructions"] = *instructions;
    if (agent.files)
      asked["files"] = *files;
    return asked;
  });
  if (!cleared || (!step.at.step.agent && !begin_conversation(step, agent, model)))
    return;
  if (talk_of(step).turns >= agent.max_turns)
    return step_failed(step, error_cause::max_turns,
                       fmt::format("the agent had not finished after {} turns{}", agent.max_turns,
                                   is_check(step) ? "" : "; raise `max_turns` to allow more"));
  auto [request, input_tokens] = recall_conversation(step, model);
  if (is_check(step) && talk_of(step).misses + 1 == most_answers && talk_of(step).calls_made > 0) {
    request = demand_decision(request.messages);
    input_tokens = most_tokens_in(request.messages, request.tools);
  }
  if (agent.task.output_schema)
    request.output_schema = agent.task.output_schema->source();
  if (request.output_schema)
    input_tokens += static_cast<std::int64_t>(to_json(*request.output_schema).size());
  ask_model(step, *cleared, *entry, std::move(request), input_tokens, call_purpose::model);
}

void receive_turn(const active_step& step, const call_outcome& outcome) {
  if (const auto* failure = std::get_if<call_failure>(&outcome)) {
    charge_model_call(step, outcome);
    if (failure->what == call_failure::kind::context_overflow)
      window_was_too_small(step, failure->message);
    else
      retry_or_fail(step, retryable_error_of(step, *failure));
    return;
  }
  auto reply = std::get<model_reply>(outcome);
  for (auto& call : reply.calls) {
    call.name = to_valid_utf8(call.name);
    call.arguments = to_valid_utf8(call.arguments);
  }
  remove_own_credentials(step, reply);
  if (!reply.reasoning.empty())
    step.note(entries::reasoning{shown_words(step, reply.reasoning)});
  if (!reply.text.empty() || reply.calls.empty())
    step.note(entries::answer{shown_words(step, reply.text)});
  charge_model_call(step, outcome);
  take_reply(step, reply);
}

} // namespace reeve
