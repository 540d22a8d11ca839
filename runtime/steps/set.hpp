#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `set`: gives a value that templates make.
extern const step_reader set_reader;
/// `code`: gives the value that JavaScript returns.
extern const step_reader code_reader;

} // namespace reeve
