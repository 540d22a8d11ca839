#pragma once

#include "runtime/base/json.hpp"

namespace reeve {

/// Whether the payload is a Slack event that tells an app of its own doing.
bool is_slack_echo(const json::value& payload);

} // namespace reeve
