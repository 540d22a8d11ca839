#pragma once

#include "runtime/definition/step_reader.hpp"

namespace reeve {

/// `library`: reads or replaces one file of the workspace's Library, with no sandbox.
extern const step_reader library_reader;

} // namespace reeve
