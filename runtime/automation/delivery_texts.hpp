#pragma once

#include "runtime/cache/definition_cache.hpp"
#include "runtime/cache/workspace_cache.hpp"
#include "runtime/records/run.hpp"
#include "runtime/webhook/inspect.hpp"

/// What the delivery log and a run's trigger quote from a delivery, without its secrets.
namespace reeve {

inline constexpr std::size_t longest_logged_name = 200;

trigger_type trigger_type_of(const webhook_stimulus& hook);
trigger_facts trigger_of(const workspace_view& workspace, const webhook_stimulus& hook,
                         const accepted_delivery& accepted, instant now);

std::string masked_for_log(const workspace_view& workspace, const automation_version& version,
                           std::string_view text);

/// Makes `accepted_delivery::filtered` fit for the log. It quotes a value, perhaps shortened, so it
/// is left out if that value may be a hidden one. `shown` is null if the payload hides nothing.
std::string filter_reason_for_log(const workspace_view& workspace,
                                  const automation_version& version, std::string_view reason,
                                  const json::value& whole, const json::value* shown);

} // namespace reeve
