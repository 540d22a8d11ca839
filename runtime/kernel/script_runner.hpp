#pragma once

#include "runtime/model/script_job.hpp"
#include "runtime/policy/fair_queue.hpp"

#include <functional>

namespace reeve {

/// Runs JavaScript outside the server. Every method is safe on any thread and returns at once.
class script_runner {
public:
  virtual ~script_runner() = default;

  /// `done` runs once, on any thread, and must not block. It gets null if the job was aborted.
  virtual void run(std::string group, const work_owner& owner, script_job job,
                   std::function<void(script_results)> done) = 0;
  /// Ends the group's jobs, whether they wait or are at work.
  virtual void abort(const std::string& group) = 0;
};

} // namespace reeve
