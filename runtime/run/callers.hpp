#pragma once

#include "runtime/records/child_runs.hpp"
#include "runtime/run/run_state.hpp"

/// A called run's side of a `call`.
namespace reeve {

/// Empty for a run that nobody called.
lineage_record lineage_of(run_state& run);

/// The run's state, as its caller is told it. Its `call` is left to fill in.
child_report report_on(run_state& run, bool may_have_hidden_output);

/// Reports to the run that waits for this one, if there is one and anything has changed for it.
void tell_caller(run_state& run);

} // namespace reeve
