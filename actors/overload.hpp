#pragma once

#include "runtime/kernel/messages.hpp"
#include "runtime/kernel/node.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

/// What a node goes by when it refuses new work. Safe on any thread.
namespace reeve {

bool starts_work(const message& sent);

/// Counts each automation's undecided messages, those of its runs included. A few automations share
/// a counter.
class message_counts {
public:
  message_counts();

  /// The message counts for as long as it exists.
  void add(message& sent) const;
  [[nodiscard]] std::size_t beside(const message& sent) const;

private:
  [[nodiscard]] const std::shared_ptr<const void>& counter_for(const message& sent) const;

  /// Each message holds a copy of one, so its count of uses is the counter.
  std::array<std::shared_ptr<const void>, 4096> counters_;
};

/// The last resort, for when the shares of memory have not held.
class memory_watch {
public:
  /// `in_background` runs work on a thread that may take long over it.
  memory_watch(node_context& node, std::function<void(std::function<void()>)> in_background)
      : node_(&node), in_background_(std::move(in_background)) {}

  /// Whether the process is near its limit even after giving back all that it can.
  [[nodiscard]] bool is_short();

private:
  using clock = std::chrono::steady_clock;

  node_context* node_;
  std::function<void(std::function<void()>)> in_background_;
  std::atomic<clock::time_point> next_look_{clock::time_point{}};
  std::atomic<bool> is_relieving_{false};
  std::atomic<bool> is_short_{false};
};

} // namespace reeve
