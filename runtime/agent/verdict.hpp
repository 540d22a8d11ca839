#pragma once

#include "runtime/model/call.hpp"

/// What a judge is asked about a guardrail in plain language, and how its answer is read.
namespace reeve {

/// `action` is JSON.
std::vector<chat_message> question_for_judge(std::string_view rule, std::string_view action);
tool_offer verdict_tool();

struct judgement {
  bool allow = false;
  std::string reason;
};

/// The action is allowed only if the reply is one clear call of the tool that allows it.
judgement read_verdict(const model_reply& reply);

} // namespace reeve
