#pragma once

#include "runtime/definition/automation.hpp"
#include "runtime/workspace/directory.hpp"

/// Holds what a definition names against what its workspace has.
namespace reeve {

/// What each reference lacks, with the command that mends it. `by_admin` is whether an admin saved
/// the definition.
findings unmet(const workspace_view& workspace, std::span<const reference> wanted, bool by_admin);

/// Scopes and names that match nothing or less than they seem to, and a judge that is missing.
findings doubts_about(const workspace_view& workspace, const std::vector<guardrail>& rules,
                      std::string_view judge_model);

/// The same for the guardrails in a workspace's settings; also approvers who are no members.
findings doubts_about(const workspace_view& workspace, const workspace_settings& settings);

/// The same for an automation's guardrails; also approvers and connectors that cannot do their
/// part.
findings doubts_about(const workspace_view& workspace, const automation_definition& automation);

} // namespace reeve
