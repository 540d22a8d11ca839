#pragma once

#include "tools/reeve/cli/commands.hpp"

/// What an approver may do beyond yes and no, and what others have done.
namespace reeve::cli {

/// The `edits`, `drop`, `inputs` and `revision` that the options ask for, of that approval.
attempt<json::object> changes_for(client& api, const json::value& approval,
                                  const decision_options& options);

/// Lines on its quorum, its escalation and the changes so far. Each begins with a line break.
std::string describe_progress(const json::value& approval);
/// The same for the edits and drops of one change.
std::string describe_change(const json::value& change);

/// What follows `approve` in each of the ways to approve it.
std::vector<std::string> ways_to_approve(const json::value& approval);

} // namespace reeve::cli
