#include "actors/hosted_engine.hpp"

#include "actors/thread_observer.hpp"

namespace reeve {

void hosted_engine::run_heavy(work_tier tier, const work_owner& owner, std::function<void()> work) {
  host_.tree().run_heavy(tier, owner, [this, work = std::move(work)] {
    // Such work cannot start over in a higher tier, so either tier has the last one's limit.
    thread_observer observer{[this] { return now(); }, nullptr};
    const work_meter meter{work_tier::large, parts_.node.memory().large_work, observer};
    work();
  });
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
