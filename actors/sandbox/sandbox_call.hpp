#pragma once

#include "actors/sandbox/sandbox.hpp"

namespace reeve {

/// Carries out one request, and blocks until no process of it is left. A request with a `repo` must
/// be the only such one in its directory until it returns, or calls `git_done`.
call_outcome run_sandbox_call(const sandbox_context& context, const sandbox_request& request,
                              const file_store& files, const std::function<void()>& git_done);

} // namespace reeve
