#pragma once

#include "runtime/run/run_state.hpp"

/// How a run begins and ends.
namespace reeve {

/// Takes a run out of its queue, or fails it at once if it cannot work. `advance` does the rest.
void begin_run(run_state& run);

/// Both end the run at once, or when its calls have closed.
void stop_run(run_state& run, run_error why);
void fail_run(run_state& run, run_error why);

/// Ends a run that is `stopping`, if none of its calls is in flight.
void end_when_quiet(run_state& run);

void end_run(run_state& run, run_status status, std::optional<run_error> error);

/// Fails a run that has used up its wall clock or its execution time, or whose definition no
/// longer validates.
void check_clocks(run_state& run);

/// How long a call from this cursor may take before one of those runs out.
duration time_left(run_state& run, const cursor& at);

/// For a run that has no call open: fails it, after the steps of `on_failure` if it has any.
void end_in_failure(run_state& run, run_error why);

} // namespace reeve
