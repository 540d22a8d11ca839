#pragma once

#include "runtime/kernel/executor.hpp"

#include <filesystem>
#include <memory>

namespace reeve {

/// Executes `library_request`s, and nothing else, each on a thread of its own. It starts no
/// process. `folder` is that of `sandbox_options`. Destroying it aborts what is left.
std::unique_ptr<executor> make_library_executor(std::filesystem::path folder);

} // namespace reeve
