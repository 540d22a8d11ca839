#pragma once

#include "runtime/policy/gate.hpp"
#include "runtime/run/flow.hpp"

namespace reeve {

/// What the gate needs to know about a step. `action` is JSON, as an approver would see it.
proposal propose(const active_step& step, action_class harm, std::string_view action);

/// Takes a step that makes no call through the gate. False if it now waits for a person, who is
/// shown `{type, detail_name: detail}`.
[[nodiscard]] bool is_cleared(const active_step& step, std::string_view type,
                              std::string_view detail_name = {},
                              const json::value* detail = nullptr);

/// Suspends the step until a person decides. `why` is added to the step's own message.
void ask_approval(const active_step& step, approval_kind kind, std::string action,
                  std::string_view why);

/// The first decision wins. Answers the request, too.
void decide_on(run_state& run, const decide_approval& command);

void expire_approval(const active_step& step);
/// Cancels the approval that the cursor waits for, if any.
void withdraw_approval(run_state& run, cursor& at);

} // namespace reeve
