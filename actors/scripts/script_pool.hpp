#pragma once

#include "actors/processes/launcher.hpp"
#include "runtime/kernel/script_runner.hpp"

namespace reeve {

struct script_pool_options {
  std::size_t cores = 1;
  std::size_t memory_limit = 0; ///< The node's whole limit, in bytes.
};

/// Runs scripts in confined workers, which are this same binary: see `be_script_worker_if_asked`.
/// It has no thread and no process until the first job. Dropping it ends all jobs as if they were
/// aborted, and `launches` must outlive it. A result's `json` comes from a worker unchecked.
std::unique_ptr<script_runner> make_script_pool(launcher& launches, script_pool_options options);

} // namespace reeve
