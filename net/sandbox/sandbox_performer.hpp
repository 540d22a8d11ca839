#pragma once

#include "net/processes/launcher.hpp"
#include "net/sandbox/sandbox_options.hpp"
#include "runtime/calls/performer.hpp"

namespace reeve {

/// Runs `sandbox_request`s under bubblewrap, and refuses any other call. A listener is told only
/// when no process of its command is left. `discard` first aborts the directory's commands, and so
/// does destroying the performer for all. `launches` must outlive it.
std::unique_ptr<performer> make_sandbox_performer(launcher& launches, sandbox_options options);

} // namespace reeve
