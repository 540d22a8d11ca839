#pragma once

#include "net/processes/launcher.hpp"
#include "net/sandbox/sandbox_options.hpp"
#include "runtime/calls/performer.hpp"

namespace reeve {

/// The server's performer, which hands each kind of call to its own: HTTP and models, MCP, and the
/// sandbox. `options.allowed` holds for all of them. `launches` must outlive it.
std::unique_ptr<performer> make_outside_performer(launcher& launches, sandbox_options options);

} // namespace reeve
