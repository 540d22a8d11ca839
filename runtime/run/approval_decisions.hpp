#pragma once

#include "runtime/run/run_state.hpp"

namespace reeve {

/// Takes a person's yes or no, with their changes, and responds to the request. The first no wins,
/// and so does the yes that fills the quorum. Throws `unfit_change`.
void decide_on(run_state& run, const decide_approval& command);

} // namespace reeve
