#pragma once

#include "runtime/automation/automation_context.hpp"

/// Deliveries from a form or a chat. A person waits for each, so one that starts no run is refused,
/// and can be sent again.
namespace reeve {

/// Refuses a token that has been used for other values, and what passes a public page's rate.
[[nodiscard]] bool may_submit(automation_context& automation, const accepted_delivery& accepted);

/// Uses up the token, or else refuses the request.
void settle_submission(automation_context& automation, const webhook_stimulus& hook,
                       const accepted_delivery& accepted, const delivery_record& record);

} // namespace reeve
