#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `state`: reads or changes what the automation remembers from run to run.
extern const step_reader state_reader;

} // namespace reeve
