#pragma once

#include "runtime/expression/template.hpp"
#include "runtime/formats/schema.hpp"
#include "runtime/model/call.hpp"
#include "runtime/model/model.hpp"

#include <vector>

namespace reeve {

/// What an agent is asked to do, and the shape that its answer must have.
struct agent_task {
  text_template prompt; ///< Or its `message`.
  std::optional<json_schema> output_schema;
  bool is_message = false; ///< A person's request, which the agent may follow.
  std::optional<text_template> instructions;
};

/// Marks outside data as such. The data cannot close its own fence.
std::string fence(std::string_view data);

/// The messages that begin an agent step. The prompt stays in charge: text templated into it is
/// marked as untrusted, and the stimulus and the trigger's headers follow it as fenced context,
/// limited to what suits the model's window, with secret-looking fields redacted. Equal arguments
/// give equal messages. A `message` goes as it is, with no context. `instructions` go into the
/// system message, which no thread's history holds.
result<std::vector<chat_message>> open_conversation(const agent_task& agent,
                                                    const model_definition& model,
                                                    const scope& data, const json::value& stimulus,
                                                    const json::value& trigger);

/// The messages that begin the reply to a message in a thread.
std::vector<chat_message> open_reply(std::string message);

/// The step's output: the answer, parsed if it is JSON (also alone in a code fence). A fault says
/// how it misses the step's `output_schema`.
result<json::value> read_answer(const agent_task& agent, std::string_view answer);

/// Asks again, after an answer that missed the schema.
chat_message ask_again(const fault& mismatch);

} // namespace reeve
