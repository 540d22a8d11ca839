#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `file`: makes a file from a value.
extern const step_reader file_reader;

} // namespace reeve
