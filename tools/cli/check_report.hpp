#pragma once

#include "tools/cli/context.hpp"

#include <string>

namespace reeve::cli {

/// Asks again until the check or message has an outcome.
attempt<json::value> wait_for_check(context& cli, json::value check);
/// Prints, for people, the question that a check put or the run that it began, and a goal that is
/// met. Gives 1 if the check or that run failed.
exit_code print_check_sequel(context& cli, const json::value& check);
/// The same, once this question has been answered.
exit_code print_answer_sequel(context& cli, const json::value& question);

/// Empty while the automation is active. Otherwise why it is not, and how to resume it.
std::string why_stopped(const context& cli, const json::value& automation);
/// Looks the automation up, and prints that for people.
void print_if_stopped(context& cli, const std::string& name);

} // namespace reeve::cli
