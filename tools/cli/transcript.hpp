#pragma once

#include "tools/cli/context.hpp"

#include <optional>
#include <string>

namespace reeve::cli {

/// Prints a run's transcript as it grows, until the run ends. Outlasts a restart of the server.
std::optional<failure> follow_transcript(context& cli, const std::string& run);

} // namespace reeve::cli
