#pragma once

// The parts of an automation, each of which is read in a file of its own.

#include "runtime/definition/automation.hpp"
#include "runtime/definition/expressions.hpp"
#include "runtime/definition/guardrail.hpp"

namespace reeve::reading {

/// Reads `stimulus` and `inputs` from the top of the document.
void read_stimulus(object_reader& top, duration min_interval, const step_table& kinds,
                   automation_definition& automation);
autopilot_stimulus read_autopilot(const field& source);
/// Reads the keys of `type: form` or `type: chat`.
page_rule read_page(object_reader& keys, bool is_chat);
/// Refuses what the rest of the definition has, but its form or chat cannot go with.
void check_page(object_reader& top, const automation_definition& automation);
std::vector<input_rule> read_inputs(const field& source);

/// Notes the ids in the top-level lists, and refuses them if they have too many steps. Gives
/// whether they may be read.
bool survey_steps(const field& steps, const field& on_failure, const step_table& kinds,
                  step_standings& standings);
/// Refuses the steps that were read from `source` if their fixed waits could never end within the
/// wall clock.
void check_fixed_waits(const field& source, std::span<const step> steps, duration wall_clock);

std::optional<approval_rule> read_approval(const field& source, visibility sees,
                                           std::string_view step_id);
/// Refuses what the approval allows, but the step's kind does not.
void check_approval_fits(const field& source, const step& made);
/// Emails and `role:NAME`, in lower case.
std::vector<std::string> read_approvers(const field& source);

/// Reads `autonomy` and `earn_after` from the top of the document.
autonomy_rules read_autonomy(object_reader& top);
budget_rule read_budget(object_reader& top);
sandbox_rule read_sandbox(const field& source);

} // namespace reeve::reading
