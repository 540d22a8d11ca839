#pragma once

#include "runtime/automation/automation_context.hpp"

/// What people change in an automation's state, and in the keys of its `once_by`.
namespace reeve {

void change(automation_context& automation, const change_state& command);
void free_key(automation_context& automation, const free_once_key& command);

} // namespace reeve
