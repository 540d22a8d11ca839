#pragma once

#include "net/processes/launcher.hpp"

namespace reeve::testing {

/// Started by `main`, before any thread.
launcher& shared_launcher();

} // namespace reeve::testing
