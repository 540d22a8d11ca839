#pragma once

// The parts of an automation, each of which is read in a file of its own.

#include "runtime/definition/automation.hpp"
#include "runtime/definition/expressions.hpp"

namespace reeve::reading {

/// Reads `stimulus` and `inputs` from the top of the document.
void read_stimulus(object_reader& top, duration min_interval, automation_definition& automation);
std::vector<input_rule> read_inputs(const field& source);

/// Reads the top-level list, and leaves in `standings` what `output` can see.
std::vector<step> read_steps(const field& source, step_standings& standings);

/// Reads the keys of an `http` step.
http_step read_http(object_reader& keys, const visibility& sees);
/// Reads `model` and `tools`, which an `agent` step and a top-level `prompt` share.
void read_agent_setup(object_reader& keys, agent_step& agent);

} // namespace reeve::reading
