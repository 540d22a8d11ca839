#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `repeat`: runs its steps in rounds until a condition holds, and gives the last output.
extern const step_reader repeat_reader;

} // namespace reeve
