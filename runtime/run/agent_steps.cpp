#include "runtime/agent/conversation.hpp"
#include "runtime/agent/cost.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/calls.hpp"
#include "runtime/views/object_writer.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using conversation = std::vector<chat_message>;

constexpr duration default_timeout = std::chrono::minutes{10};
/// The first answer, and two more that are asked for if it misses the schema.
constexpr std::uint32_t most_answers = 3;

std::string conversation_key(const active_step& step) {
  return keys::part(step.run.record.id, keys::run_part::conversation, step.address());
}

const resource* find_model(const active_step& step, const agent_step& agent) {
  return step.run.now.workspaces->find(step.run.record.workspace, resource_kind::model,
                                       agent.model);
}

void note_prompt(const active_step& step, const agent_step& agent, const chat_message& message) {
  step.note("prompt", object_writer{}
                          .text("model", agent.model)
                          .text("role", message.role)
                          .text("text", message.text)
                          .finish());
}

result<conversation> opening(const active_step& step, const agent_step& agent,
                             const model_definition& model) {
  auto messages =
      open_conversation(agent, model, step.data(), step.run.stimulus(), step.run.trigger());
  if (messages)
    for (auto& message : *messages)
      step.run.mask(message.text);
  return messages;
}

void charge_reply(const active_step& step, const agent_step& agent, const model_reply& reply) {
  object_writer details;
  details.text("model", agent.model);
  const auto* entry = find_model(step, agent);
  if (!reply.usage || entry == nullptr)
    return charge(step, step.at.step.call.worst_cost, true, details.finish());
  const auto& usage = *reply.usage;
  details.raw("usage", object_writer{}
                           .number("input", usage.input)
                           .number("output", usage.output)
                           .number("cached_input", usage.cached_input)
                           .number("cache_write", usage.cache_write)
                           .finish());
  charge(step, cost_of(usage, entry->model->price), false, details.finish());
}

void ask_once_more(const active_step& step, const agent_step& agent, std::string answer,
                   const fault& mismatch) {
  auto& progress = step.at.step.call;
  const auto answers = progress.round + 1;
  if (answers >= most_answers || answers >= agent.max_turns)
    return step_failed(
        step, answers >= most_answers ? error_cause::step_error : error_cause::max_turns,
        fmt::format("answer {} still misses `output_schema`: {}", answers, mismatch.message));
  auto& rows = step.run.now.rows;
  auto messages = load_existing<conversation>(rows, conversation_key(step));
  messages.push_back({"assistant", std::move(answer)});
  messages.push_back(ask_again(mismatch));
  note_prompt(step, agent, messages.back());
  rows.put(conversation_key(step), messages);
  progress = {.round = answers};
}

error_cause cause_of(const call_failure& failure, bool by_crash) {
  switch (failure.what) {
  case call_failure::kind::provider_auth:
    return error_cause::provider_auth;
  case call_failure::kind::provider_limit:
    return error_cause::provider_limit;
  case call_failure::kind::timed_out:
    return error_cause::timeout;
  case call_failure::kind::forbidden:
    return error_cause::step_error;
  default:
    return by_crash ? error_cause::interrupted : error_cause::provider_error;
  }
}

} // namespace

void take(const active_step& step, const agent_step& agent) {
  auto& run = step.run;
  const auto& workspaces = *run.now.workspaces;
  if (const auto unmet =
          workspaces.unmet(run.record.workspace, {{reference::kind::model, agent.model}});
      !unmet.empty())
    return step_failed(step, error_cause::not_configured, unmet.front().message);
  const auto& entry = *find_model(step, agent);
  const auto& model = *entry.model;
  auto prompt = agent.prompt.render_text(step.data());
  if (!succeeded(step, prompt))
    return;
  run.mask(*prompt);
  const bool is_first = step.record().attempts == 0;
  const auto messages = is_first
                            ? opening(step, agent, model)
                            : load_existing<conversation>(run.now.rows, conversation_key(step));
  if (!succeeded(step, messages))
    return;
  model_request request{
      .base_url = model.base_url,
      .model = model.model,
      .api_key = workspaces.resolve(run.record.workspace, model.api_key, entry.credential).value(),
      .trusted_host = entry.record.current.saved_by.is_operator,
      .messages = *messages,
      .max_output_tokens = model.max_output_tokens};
  if (agent.output_schema)
    request.output_schema = agent.output_schema->source();
  auto action = object_writer{}
                    .text("type", "agent")
                    .text("model", agent.model)
                    .text("base_url", model.base_url)
                    .text("prompt", *prompt)
                    .finish();
  const auto worst = cost_of(worst_case_usage(*messages, model.max_output_tokens), model.price);
  if (!attempt(step, {action_class::read, std::move(action), std::move(request), default_timeout,
                      worst}) ||
      !is_first)
    return;
  run.now.rows.put(conversation_key(step), *messages);
  for (const auto& message : *messages)
    note_prompt(step, agent, message);
}

void receive(const active_step& step, const agent_step& agent, const model_reply& reply) {
  auto [answer, reasoning] = std::pair{reply.text, reply.reasoning};
  step.run.mask(answer);
  step.run.mask(reasoning);
  if (!reasoning.empty())
    step.note("reasoning", object_writer{}.text("text", reasoning).finish());
  step.note("answer", object_writer{}.text("text", answer).finish());
  charge_reply(step, agent, reply);
  if (reply.end == model_reply::ending::refused)
    return step_failed(step, error_cause::provider_error, "the model refused to answer: " + answer);
  if (reply.end == model_reply::ending::out_of_tokens)
    return step_failed(step, error_cause::step_error,
                       fmt::format("the answer was cut off; raise `max_output_tokens` of the model "
                                   "\"{}\", or ask for less",
                                   agent.model));
  const auto output = read_answer(agent, answer);
  if (output)
    finish_step(step, *output);
  else
    ask_once_more(step, agent, std::move(answer), output.error());
}

void receive(const active_step& step, const agent_step& agent, const call_failure& failure,
             bool by_crash) {
  if (outcome_is_unknown(failure) || failure.what == call_failure::kind::unusable)
    charge(step, step.at.step.call.worst_cost, true,
           object_writer{}.text("model", agent.model).finish());
  retry_or_fail(step,
                {cause_of(failure, by_crash), failure.message,
                 failure.passing ? step.spec.retry.attempts : 1, failure.retry_after, by_crash});
}

} // namespace reeve
