#include "tests/simulation/played_scripts.hpp"

#include "actors/scripts/evaluator.hpp"
#include "runtime/base/digest.hpp"

namespace reeve::simulation {

void played_scripts::run(std::string group, const work_owner& /*owner*/, script_job job,
                         std::function<void(script_results)> done) {
  // Making one takes as long as a whole play. It keeps nothing that could change a result.
  static scripts::evaluator shared{scripts::task_memory, true};
  play_->note("script job");
  // A real worker stops working ahead when its time is up.
  if (job.tasks.size() > job.needed && play_->strikes("work ahead cut short", 4))
    job.tasks.resize(job.needed + play_->below(job.tasks.size() - job.needed));
  // Each evaluation draws other random numbers, so one that is repeated shows.
  auto results = shared.evaluate(job, sha256(std::to_string(play_->below(SIZE_MAX))));
  for (const auto& result : *results)
    require(result.ended == script_result::ending::value, "a script failed: {}", result.message);
  constexpr std::uint64_t most_jobs = 5'000;
  require(jobs_ < most_jobs, "past a limit: scripts are evaluated again and again");
  open_[++jobs_] = {std::move(group), std::move(done)};
  end(jobs_, play_->delay(play_->one_in(8) ? 2s : 3ms), std::move(results));
}

void played_scripts::abort(const std::string& group) {
  for (const auto& [number, one] : open_) {
    if (one.group != group)
      continue;
    play_->note("script job aborted");
    end(number, play_->up_to(1ms), nullptr);
  }
}

void played_scripts::end(std::uint64_t number, duration pause, script_results results) {
  play_->after(
      pause,
      [this, number, results = std::move(results)] {
        if (const auto ended = open_.extract(number))
          ended.mapped().done(results);
      },
      within_);
}

} // namespace reeve::simulation
