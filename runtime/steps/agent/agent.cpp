#include "runtime/steps/agent/agent.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/agent_setup.hpp"
#include "runtime/steps/agent/tool_actions.hpp"
#include "runtime/steps/agent/tool_calls.hpp"
#include "runtime/steps/agent/turns.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::uint32_t most_turns = 1000;
constexpr std::size_t longest_described_prompt = 200;

std::shared_ptr<agent_step> read_prompt_and_setup(reading::object_reader& keys,
                                                  const reading::field& prompt,
                                                  const reading::visibility& sees) {
  auto agent = std::make_shared<agent_step>();
  agent->task.prompt = read_text_template(prompt, sees).value_or(text_template{});
  agent->model = read_model_name(keys);
  agent->tools = read_tool_grants(keys.get("tools"));
  return agent;
}

value_template read_file_templates(const reading::field& source, const reading::visibility& sees) {
  for (const auto& one : source.one_or_many()) {
    if (is_text(one.value()) && trim(one.value().get_string()).starts_with("{{"))
      one.value() = std::string{trim(one.value().get_string())};
    else
      one.refuse_type("a template that gives files, such as \"{{ stimulus.invoice }}\"");
  }
  return read_value_template(source, sees);
}

step_kind_ptr read_agent(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  const auto message = keys.get("message");
  if (message)
    keys.misplaced("prompt", "and `message` cannot both be given; what the agent is to do with a "
                             "message goes in `instructions`");
  auto agent = read_prompt_and_setup(keys, message ? message : keys.require("prompt"), at.sees());
  agent->task.is_message = static_cast<bool>(message);
  agent->task.instructions = read_text_template(keys.get("instructions"), at.sees());
  agent->max_turns = keys.get_or_fill("max_turns", std::int64_t{agent->max_turns})
                         .count(1, most_turns)
                         .value_or(agent->max_turns);
  if (const auto schema = keys.get("output_schema")) {
    schema.refuse_codes();
    agent->task.output_schema = schema.accept(json_schema::parse(schema.value()));
  }
  if (const auto files = keys.get("files"))
    agent->files = read_file_templates(files, at.sees());
  finish_kind(keys);
  return agent;
}

} // namespace

const step_reader agent_reader{.key = "agent", .read = read_agent};

step_kind_ptr read_top_level_prompt(reading::object_reader& top, const reading::field& prompt,
                                    const reading::visibility& sees) {
  return read_prompt_and_setup(top, prompt, sees);
}

const agent_step& agent_of(const active_step& step) {
  return dynamic_cast<const agent_step&>(*step.spec.kind);
}

step_traits agent_step::traits() const {
  return {.makes_calls = true,
          .is_agent = true,
          .uses_sandbox = std::ranges::count(tools, sandbox_name, &tool_grant::connector) > 0};
}

std::string agent_step::describe(const step& /*spec*/) const {
  const auto& told = task.is_message && task.instructions ? *task.instructions : task.prompt;
  return fmt::format("an agent is told \"{}\"",
                     shorten(trim(told.literal_prefix()), longest_described_prompt));
}

std::vector<named_connector> agent_step::connectors() const {
  std::vector<named_connector> named;
  named.reserve(tools.size());
  for (const auto& grant : tools)
    if (grant.connector != automation_tools)
      named.push_back({grant.connector, "agent.tools"});
  return named;
}

void agent_step::begin(const active_step& step) const {
  if (step.at.tool)
    begin_tool_call(step);
  else
    begin_turn(step, *this);
}

void agent_step::on_result(const active_step& step, const call_outcome& outcome) const {
  if (step.at.tool)
    receive_tool_result(step, outcome);
  else
    receive_turn(step, outcome);
}

void agent_step::on_inner_end(const active_step& step, cursor& inner,
                              const std::optional<run_error>& error) const {
  finish_tool_call(step, {step.run, inner}, error);
}

tool_grant agent_step::called_tool(const active_step& step) const {
  if (!step.at.tool)
    return {};
  auto picked = call_of(step);
  return {std::move(picked.connector), std::move(picked.tool)};
}

} // namespace reeve
