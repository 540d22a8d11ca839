#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// Reads the keys of `type: poll` that say what to read, as the steps of a poll's run.
void read_poll_steps(reading::object_reader& keys, const step_table& kinds, poll_stimulus& poll);

/// Makes the definition that an automation's polls run.
automation_definition as_poll(automation_definition automation);

} // namespace reeve
