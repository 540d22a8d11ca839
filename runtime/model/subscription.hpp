#pragma once

#include "runtime/base/names.hpp"
#include "runtime/model/credential.hpp"

namespace reeve {

enum class event_type : std::uint8_t {
  run_succeeded,
  run_failed,
  run_cancelled,
  approval_requested,
  approval_decided,
  check_failed,
  goal_met,
  budget_exhausted,
  run_warned,
  approval_escalated,
  poll_failed,
};
template <>
inline constexpr auto names<event_type> =
    name_list("run.succeeded", "run.failed", "run.cancelled", "approval.requested",
              "approval.decided", "check.failed", "automation.goal_met", "budget.exhausted",
              "run.warned", "approval.escalated", "poll.failed");

/// It has either `url` and `signing_secret`, or `connector` and `channel`.
struct subscription_definition {
  std::string name;
  std::vector<event_type> events;       ///< Empty for all.
  std::vector<std::string> automations; ///< Empty for all.
  std::string url;
  credential signing_secret;
  std::string connector;
  std::string channel;

  [[nodiscard]] bool wants(event_type event, std::string_view automation) const;
  [[nodiscard]] bool asks_people() const {
    const auto automation = automations.empty() ? "" : automations.front();
    return wants(event_type::approval_requested, automation) ||
           wants(event_type::approval_escalated, automation);
  }
};

} // namespace reeve
