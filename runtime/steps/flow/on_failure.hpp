#pragma once

#include "runtime/model/step.hpp"

namespace reeve {

/// The kind of the step that holds the steps of `on_failure`. No definition can name it.
step_kind_ptr make_on_failure(std::vector<step> steps);

} // namespace reeve
