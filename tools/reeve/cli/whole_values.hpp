#pragma once

#include "tools/reeve/cli/invocation.hpp"

#include <optional>
#include <string>

/// The CLI asks for previews of a run's values. These print the whole ones, a piece at a time.
namespace reeve::cli {

/// Adds the query that asks for previews.
std::string with_previews(const std::string& path);

/// Prints a run as JSON. If any of its values is cut, it is read again, whole.
std::optional<failure> print_whole_run(invocation& cli, const json::value& run);
/// As `invocation::finish`, for a response that is a run.
exit_code finish_with_run(invocation& cli, const json::value& run, std::string_view sentence);
/// Prints a transcript's entry as one line of JSON, with its whole output. It is safe to call while
/// `cli.api` is in the middle of a request.
std::optional<failure> print_whole_entry(const invocation& cli, json::value entry);

/// If the run's output is cut, says so, and how to get all of it.
void note_if_output_is_cut(const invocation& cli, const json::value& run);

} // namespace reeve::cli
