#pragma once

#include "runtime/run/active_step.hpp"

/// A connector or a model may quote its own credential back, which no step was given.
namespace reeve {

/// Hides each credential of that connector or model, however short.
masker credentials_of(const workspace_view& workspace, resource_kind kind, std::string_view name);

/// For the message of the step's call that failed.
std::string masked_failure(const active_step& step, std::string message);

/// Takes the long credentials that the automation's author may not read out of the reply to the
/// step's last call, for good and with a warning. A connector's others are hidden from people.
void remove_own_credentials(const active_step& step, json::value& reply);
void remove_own_credentials(const active_step& step, model_reply& reply);
/// Whether the bytes hold what those two would remove. Nothing can be taken out of a file.
bool holds_unreadable_credential(const active_step& step, std::string_view bytes);

} // namespace reeve
