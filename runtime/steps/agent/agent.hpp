#pragma once

#include "runtime/agent/conversation.hpp"
#include "runtime/definition/step_reader.hpp"
#include "runtime/run/runnable_step.hpp"

namespace reeve {

/// `agent`: gives a model a task and tools. Each call that the model picks has a cursor of its own
/// at this step, so the hooks are called for those cursors too.
struct agent_step final : runnable_step {
  agent_task task;
  std::string model = "default";
  std::vector<tool_grant> tools;
  std::uint32_t max_turns = 50;
  std::optional<value_template> files;

  [[nodiscard]] step_traits traits() const override;
  [[nodiscard]] std::string describe(const step& spec) const override;
  [[nodiscard]] std::vector<named_connector> connectors() const override;
  void begin(const active_step& step) const override;
  void on_result(const active_step& step, const call_outcome& outcome) const override;
  void on_inner_end(const active_step& step, cursor& inner,
                    const std::optional<run_error>& error) const override;
  [[nodiscard]] tool_grant called_tool(const active_step& step) const override;
};

extern const step_reader agent_reader;

/// Reads a top-level `prompt`, with the `model` and `tools` beside it, as an agent step.
step_kind_ptr read_top_level_prompt(reading::object_reader& top, const reading::field& prompt,
                                    const reading::visibility& sees);

/// `step` is an agent step, or one of its tool calls.
const agent_step& agent_of(const active_step& step);

} // namespace reeve
