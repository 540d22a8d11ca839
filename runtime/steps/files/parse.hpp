#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `parse`: reads a file or text as a format.
extern const step_reader parse_reader;

} // namespace reeve
