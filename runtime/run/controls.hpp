#pragma once

#include "runtime/policy/gate.hpp"
#include "runtime/run/active_step.hpp"

/// Which rules bind a run: those of the version that it began with, and today's as well.
namespace reeve {

std::vector<owned_rule> guardrails_of(run_state& run);
controls controls_for(const active_step& step, action_class classed_as);
/// Also holds it to the workspace's floor for the class that it has without the step's `class`.
controls controls_for(const active_step& step, const action_facts& action);

/// Whether the approval of a batch may cover an action whose class turned out to be `actual`. Its
/// approvers were chosen for the `foreseen` class, so those of the actual one may not have seen it.
bool batch_may_cover(const workspace_settings& settings, action_class foreseen,
                     action_class actual);

/// Why the run may not call the connector, if its `used_by` says so.
std::optional<std::string> why_may_not_call(run_state& run, const connector_definition& connector);

/// Whether a command could get round the workspace's controls by reaching the connector's host.
bool is_closed_to_commands(const workspace_view& workspace, const resource& connector);

/// A reply does what its message says, so an admin must have written the message too.
bool has_admin_rights(run_state& run, const automation_version& version);

/// Adds what binds the run to what will bind its child.
void add_own_controls(run_state& run, lineage_record& lineage);

} // namespace reeve
