#include "actors/hosted_engine.hpp"

#include "actors/thread_observer.hpp"

#include <spdlog/spdlog.h>

#include <thread>

namespace reeve {

void hosted_engine::run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) {
  host_.tree().run_heavy(tier, owner, [this, work = std::move(work)] {
    // Such work cannot start over in a higher tier, so either tier has the last one's limit.
    thread_observer observer{[this] { return now(); }, nullptr};
    const work_meter meter{work_tier::large, parts_.node.memory().large_work, observer};
    work();
  });
}

void hosted_engine::finish_calls(duration patience) {
  using namespace std::chrono_literals;
  using clock = std::chrono::steady_clock;
  const auto end_within = [this](duration span) {
    for (const auto deadline = clock::now() + span; host_.has_calls() && clock::now() < deadline;)
      std::this_thread::sleep_for(2ms);
    return !host_.has_calls();
  };
  if (end_within(patience))
    return;
  spdlog::warn("some calls did not finish within --drain-timeout, so they are cut off");
  // A call that is just starting escapes the first cut.
  for (const auto deadline = clock::now() + 5s; clock::now() < deadline;) {
    host_.cut_calls();
    if (end_within(500ms))
      return;
  }
}

bool hosted_engine::wait_until_idle(duration patience) {
  using namespace std::chrono_literals;
  using clock = std::chrono::steady_clock;
  const auto deadline = clock::now() + patience;
  // An event that is cut off is sent again, so a receiver that hangs is not worth a long wait.
  const auto last_for_events = clock::now() + 2s;
  while (clock::now() < deadline) {
    if ((!host_.has_events_in_flight() || clock::now() >= last_for_events) && host_.is_idle())
      return true;
    std::this_thread::sleep_for(2ms);
  }
  return host_.is_idle();
}

} // namespace reeve
