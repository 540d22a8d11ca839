#pragma once

#include "actors/processes/launcher.hpp"
#include "actors/sandbox/sandbox_options.hpp"
#include "net/clients/spool.hpp"
#include "runtime/kernel/executor.hpp"

namespace reeve {

/// The server's executor, which passes each call to the executor for its kind: HTTP and models,
/// MCP, or the sandbox. `options.allowed` applies to all of them. `launches` must outlive it.
std::unique_ptr<executor> make_outside_executor(launcher& launches, sandbox_options options,
                                                spool_options replies);

} // namespace reeve
