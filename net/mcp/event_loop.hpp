#pragma once

#include "runtime/base/time.hpp"

#include <functional>
#include <memory>

namespace reeve::mcp {

/// Destroying a subscription cancels its wait.
using subscription = std::shared_ptr<void>;

/// Tasks, timers and pipes on one thread. Only the two ways to post may be used from another.
class event_loop {
public:
  using task = std::function<void()>;

  static std::shared_ptr<event_loop> make();
  virtual ~event_loop() = default;

  /// Returns when no task and no subscription is left.
  virtual void run() = 0;
  virtual void post(task next) = 0;
  /// Such a task runs only after what the one before it has posted, so that a hundred large
  /// messages are not all parsed before the first is passed on.
  virtual void post_in_series(task next) = 0;

  /// Waits for nothing, but keeps `run` from returning.
  [[nodiscard]] virtual subscription hold() = 0;
  /// Each runs its task once. A descriptor has one subscription at a time, and must outlive it.
  [[nodiscard]] virtual subscription after(duration delay, task next) = 0;
  [[nodiscard]] virtual subscription when_readable(int descriptor, task next) = 0;
  [[nodiscard]] virtual subscription when_writable(int descriptor, task next) = 0;
};

/// A callback that runs `action(*owner, arguments...)`, unless the owner is gone by then.
template <class Owner, class Action>
auto while_alive(Owner* owner, Action action) {
  return [weak = owner->weak_from_this(), action = std::move(action)](auto&&... arguments) {
    if (const auto alive = weak.lock())
      std::invoke(action, *alive, std::forward<decltype(arguments)>(arguments)...);
  };
}

} // namespace reeve::mcp
