#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `choose`: runs the first branch whose `if` holds, and gives its last output.
extern const step_reader choose_reader;

} // namespace reeve
