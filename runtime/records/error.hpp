#pragma once

#include "runtime/base/money.hpp"
#include "runtime/base/names.hpp"

#include <limits>
#include <tuple>

namespace reeve {

enum class error_cause : std::uint8_t {
  step_error,
  max_turns,
  timeout,
  denied,
  no_prompt,
  not_configured,
  provider_limit,
  provider_auth,
  provider_error,
  interrupted,
  cancelled,
  rejected,
  approval_expired,
  agent_reported,
  cost_cap,
  wall_clock_cap,
  guardrail,
  credits_exhausted,
  resource_limit,
};
template <>
inline constexpr auto names<error_cause> =
    name_list("step_error", "max_turns", "timeout", "denied", "no_prompt", "not_configured",
              "provider_limit", "provider_auth", "provider_error", "interrupted", "cancelled",
              "rejected", "approval_expired", "agent_reported", "cost_cap", "wall_clock_cap",
              "guardrail", "credits_exhausted", "resource_limit");

constexpr bool is_out_of_money(error_cause cause) {
  return cause == error_cause::cost_cap || cause == error_cause::credits_exhausted;
}
/// Whether a rule refused the step. That fails the run even with `on_error: continue`.
constexpr bool is_refusal(error_cause cause) {
  return is_out_of_money(cause) || cause == error_cause::guardrail || cause == error_cause::denied;
}

/// Saturates, since a provider may report any usage at all.
constexpr void add_cost(money& total, money cost) {
  total += std::min(cost, std::numeric_limits<money>::max() - total);
}

struct run_error {
  error_cause cause = error_cause::step_error;
  std::string message;
  std::string step; ///< An address, or empty.

  static auto fields(auto& self) { return std::tie(self.cause, self.message, self.step); }
};

} // namespace reeve
