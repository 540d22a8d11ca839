#pragma once

#include "actors/scripts/lanes.hpp"
#include "actors/scripts/result_share.hpp"

namespace reeve::scripts {

/// A job from when the pool takes it until `done` has run.
struct pending_job {
  std::string group;
  work_owner owner;
  script_job job;
  std::function<void(script_results)> done; ///< Empty once it has run.

  std::string seed;
  std::vector<script_result> results;
  std::size_t result_bytes = 0;
  std::shared_ptr<result_share::claim> claim; ///< Once its results are large.
  lane place = lane::quick;
  std::size_t turns = 0;
  /// A worker has died with it. It then goes alone and a task at a time, so that a further death
  /// has only one possible cause.
  bool is_suspect = false;
  std::size_t deaths = 0; ///< Since its last result.

  /// Whether every needed task has a result, or one has ended the job.
  [[nodiscard]] bool is_complete() const {
    return results.size() >= job.needed ||
           (!results.empty() && results.back().ended != script_result::ending::value &&
            !job.tasks[results.size() - 1].may_fail);
  }
  [[nodiscard]] const script_task& next_task() const { return job.tasks[results.size()]; }
};

using job_ptr = std::shared_ptr<pending_job>;

} // namespace reeve::scripts
