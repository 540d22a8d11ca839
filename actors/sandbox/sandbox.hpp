#pragma once

#include "actors/processes/descriptor.hpp"
#include "actors/processes/launcher.hpp"
#include "actors/sandbox/latch.hpp"
#include "actors/sandbox/sandbox_options.hpp"
#include "actors/sandbox/sandbox_plan.hpp"
#include "runtime/model/call.hpp"

#include <functional>

namespace reeve {

/// What all sandboxes of one request share.
struct sandbox_context {
  launcher& launches;
  const sandbox_options& options;
  const latch& aborted;
  std::chrono::steady_clock::time_point deadline;
  std::function<void()> on_script_start; ///< Called as each sandbox has been set up.
};

struct sandbox_result : command_result {
  std::vector<std::string> refusals; ///< From the proxy. Also appended to `errors`.
  descriptor raw_output; ///< If set, it takes the place of an `output` that is not text.
};

/// Blocks until no process of the sandbox is left. A failure before the script began is `forbidden`
/// or `not_sent`.
result<sandbox_result, call_failure> run_sandbox(const sandbox_context& context,
                                                 const sandbox_plan& plan);

inline call_failure never_runs(std::string message) {
  return {call_failure::kind::forbidden, std::move(message), false, std::nullopt};
}

inline call_failure did_not_run(std::string message) {
  return {call_failure::kind::not_sent, std::move(message), true, std::nullopt};
}

} // namespace reeve
