#pragma once

#include "runtime/policy/action_class.hpp"
#include "runtime/run/flow.hpp"

/// What `http` and `agent` steps share: the gate, retries and charges.
namespace reeve {

struct planned_call {
  action_class harm = action_class::read;
  std::string action; ///< JSON, for approvers.
  call request;
  duration default_timeout{};
  money worst_cost = 0;
};

/// Puts a call to the gate. True if it will leave once the decision is durable; otherwise the step
/// has failed, or waits for approval.
[[nodiscard]] bool attempt(const active_step& step, planned_call planned);

/// A try that did not give the step its result.
struct setback {
  error_cause cause = error_cause::step_error;
  std::string message;
  std::uint32_t attempts_allowed = 1;
  std::optional<duration> retry_after;
  bool by_crash = false; ///< Then it is repeated at once, and uses up no attempt.
};

/// False if the step has failed.
bool retry_or_fail(const active_step& step, setback what);

/// `details` are added to the transcript's entry.
void charge(const active_step& step, money cost, bool estimated, std::string_view details = {});

/// Whether the other side may have acted on the call.
bool outcome_is_unknown(const call_failure& failure);

void receive(const active_step& step, const http_step& http, const http_response& response);
void receive(const active_step& step, const http_step& http, const call_failure& failure,
             bool by_crash);
void receive(const active_step& step, const agent_step& agent, const model_reply& reply);
void receive(const active_step& step, const agent_step& agent, const call_failure& failure,
             bool by_crash);

} // namespace reeve
