#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `call`: runs another automation, and gives its output.
extern const step_reader call_reader;

} // namespace reeve
