#pragma once

#include "runtime/policy/gate.hpp"
#include "runtime/run/active_step.hpp"

#include <functional>

namespace reeve {

/// What people have said about `action`, which is JSON as an approver would see it.
consent consent_for(const active_step& step, std::string_view action);

/// Takes a step that does not act through the gate. None if it now waits for a person, who is shown
/// `type` and what `describe` gives. `covered` has the classes of the actions that their answer
/// also covers, in rising order.
[[nodiscard]] std::optional<gate::clearance>
is_cleared(const active_step& step, std::string_view type,
           const std::function<json::object()>& describe = {},
           std::vector<action_class> covered = {});

/// The action that `is_cleared` shows.
std::string describe_question(const active_step& step, std::string_view type, json::object details);
/// Evaluates the scripts in the approval's `message`, which asking does too. False if the step
/// waits for them, or has failed.
[[nodiscard]] bool evaluate_message(const active_step& step);

struct question {
  approval_kind kind = approval_kind::step;
  std::string action;                     ///< JSON.
  std::string why;                        ///< Added to the step's own message.
  std::optional<action_class> classed_as; ///< Whose trust record the decision goes to.
  std::vector<action_class> classes; ///< Of what it lets through, if `action` names no `class`.
};

/// Suspends the step until a person decides.
void ask_approval(const active_step& step, question asked);

/// In a dry run: notes what would have been asked, and takes it as approved.
void pass_approval(const active_step& step, const question& asked);

/// The time that the cursor's approval was waiting for has come.
void escalate_or_expire(const active_step& step);
/// Cancels the approval that the cursor waits for, if any.
void withdraw_approval(run_state& run, cursor& at);

// For approval_decisions.cpp.

void store_approval(run_state& run, const approval_id& id, approval_record& approval);
void announce_approval(run_state& run, event_type event, const approval_id& id,
                       const approval_record& approval);
/// After an approver has changed the step's items.
void update_message(const active_step& step, approval_record& approval);
/// Records how the cursor's approval ended, and makes the cursor ready.
approval_record close_approval(run_state& run, cursor& at, approval_decision decision,
                               bool skipped = false);
/// Checks an approver's inputs, and fills in the defaults, or else null.
result<json::value, diagnostics> complete_inputs(const std::vector<input_rule>& rules,
                                                 json::object given);

} // namespace reeve
