#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `parallel`: runs named branches side by side, and gives the last output of each.
extern const step_reader parallel_reader;

} // namespace reeve
