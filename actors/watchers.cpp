#include "actors/watchers.hpp"

namespace reeve {

std::shared_ptr<void> run_watchers::add(const run_id& run, std::function<void()> changed) {
  const std::lock_guard lock{mutex_};
  const auto watch = watches_.emplace(run, std::move(changed));
  return {nullptr, [self = shared_from_this(), watch](void* /*nothing*/) {
            std::unique_lock erasing{self->mutex_};
            const auto listener = self->watches_.extract(watch);
            // Before the listener goes, since it may own another handle.
            erasing.unlock();
          }};
}

void run_watchers::tell(const run_id& run) {
  std::vector<std::function<void()>> listeners;
  {
    const std::lock_guard lock{mutex_};
    for (auto [watch, end] = watches_.equal_range(run); watch != end; ++watch)
      listeners.push_back(watch->second);
  }
  // Outside the lock, since a listener may drop its handle.
  for (const auto& changed : listeners)
    changed();
}

} // namespace reeve
