#pragma once

#include "tools/reeve/cli/terminal.hpp"

/// What a run did or would do, in words.
namespace reeve::cli {

/// What an approval shows or a call sends, on several lines. Empty for a step that only waits.
/// `counts_items` puts each item of an `each` on a line of its own, after its index.
std::string describe_action(const json::value& action, bool counts_items = false);
/// An entry of a transcript, without its time and step.
std::string describe_entry(const json::value& entry);

/// The status of an approval or a `decision` entry. A write that was skipped was not approved.
std::string decision_of(const json::value& decided);

} // namespace reeve::cli
