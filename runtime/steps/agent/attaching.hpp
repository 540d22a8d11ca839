#pragma once

#include "runtime/run/active_step.hpp"
#include "runtime/steps/agent/agent.hpp"

/// `agent.files`, and the files in a thread's history.
namespace reeve {

/// The files that the step names, as an approver is shown them.
result<json::value> shown_files(const active_step& step, const agent_step& agent);

/// `messages` open the conversation: a system message, the history, and the task. The task gets the
/// step's files, and the history keeps as many of its own as fit. False if the step has failed.
[[nodiscard]] bool attach_to_opening(const active_step& step, const agent_step& agent,
                                     const model_definition& model,
                                     std::vector<chat_message>& messages);

} // namespace reeve
