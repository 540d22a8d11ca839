#pragma once

#include "runtime/kernel/script_runner.hpp"
#include "tests/simulation/stage.hpp"

namespace reeve::simulation {

/// One process's script workers. The real evaluator runs each job at once, and the results arrive
/// later, or never if the process dies.
class played_scripts final : public script_runner {
public:
  played_scripts(stage& play, std::shared_ptr<process> within)
      : play_(&play), within_(std::move(within)) {}

  void run(std::string group, const work_owner& owner, script_job job,
           std::function<void(script_results)> done) override;
  void abort(const std::string& group) override;

  [[nodiscard]] bool is_idle() const { return open_.empty(); }

private:
  struct open_job {
    std::string group;
    std::function<void(script_results)> done;
  };

  void end(std::uint64_t number, duration pause, script_results results);

  stage* play_;
  std::shared_ptr<process> within_;
  std::uint64_t jobs_ = 0;
  std::map<std::uint64_t, open_job> open_;
};

} // namespace reeve::simulation
