#pragma once

#include "runtime/automation/automation_context.hpp"

/// Keeps a member from giving an automation admin rights, or from removing them by accident. A
/// function here that returns false has already refused the request.
namespace reeve {

/// Whether today's version does anything that a member's could not. This one refuses nothing.
bool relies_on_admin_rights(automation_context& automation);

/// Lets `next` keep the admin rights of `before` if only labels changed. If `next` has no admin
/// rights, this adds to the command's warnings what will not work without them.
[[nodiscard]] bool resolve_admin_rights(context& ctx, save_automation& command,
                                        const std::optional<saved_definition>& before,
                                        saved_definition& next);

/// Whether the caller may save these rules, in an automation or a thread.
[[nodiscard]] bool may_set_autonomy(context& ctx, const autonomy_rules& rules);

/// Whether the caller may retry the run. This needs a check because a retry reuses finished steps
/// and their approvals without asking again.
[[nodiscard]] bool may_retry(automation_context& automation, const retry_run& command);

} // namespace reeve
