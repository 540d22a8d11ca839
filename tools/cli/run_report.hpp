#pragma once

#include "tools/cli/context.hpp"

#include <string>

namespace reeve::cli {

bool is_under_way(const json::value& run);
/// 1 for a run that failed or was cancelled. A run that has not ended is no failure.
exit_code exit_code_of(const json::value& run);

/// The approval's message, or else which step it is for.
std::string question_of(const json::value& approval);
/// The question, then the action that it would allow.
std::string describe_approval(const json::value& approval);

/// Where the run stands: its output, its error, or what it waits for, and what to type next.
void print_outcome(context& cli, const json::value& run);
/// Everything about a run but its transcript.
void print_run(context& cli, const json::value& run);

/// Gives the run a few seconds to end or suspend, and prints its outcome for people.
exit_code print_sequel(context& cli, const std::string& run);

} // namespace reeve::cli
