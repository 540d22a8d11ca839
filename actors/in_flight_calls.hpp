#pragma once

#include "runtime/kernel/executor.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <shared_mutex>

namespace reeve {

/// Stands between a node and its executor, which outlives the node. It tracks the calls in flight,
/// and drops results that come too late. Safe on any thread.
class in_flight_calls {
public:
  /// A set of open calls, such as those of one shard.
  class call_set {
  public:
    [[nodiscard]] std::size_t open() const { return count_; }
    /// The groups that have a call open.
    [[nodiscard]] std::set<std::string> groups() const;

  private:
    friend in_flight_calls;
    std::atomic<std::size_t> count_{0};
    mutable std::mutex mutex_;
    std::multiset<std::string> groups_;
  };

  explicit in_flight_calls(executor& calls) : calls_(&calls) {}

  /// The call stays open in `kept` until its listener has had the outcome.
  void start(call_set& kept, std::string group, permit allowed, call_listener listener);
  void abort_all(call_set& kept);
  /// Gives a function that calls `work`, unless this has been closed.
  auto while_open(auto work) {
    return [results = results_, work = std::move(work)](auto result) mutable {
      const std::shared_lock still_open{results->mutex};
      if (results->open)
        work(std::move(result));
    };
  }
  /// After this, no call starts and no listener is called.
  void close();

  [[nodiscard]] std::uint64_t started() const { return started_; }

private:
  struct return_address {
    std::shared_mutex mutex;
    std::atomic<bool> open{true};
  };

  executor* calls_;
  std::shared_ptr<return_address> results_ = std::make_shared<return_address>();
  std::atomic<std::uint64_t> started_{0};
};

} // namespace reeve
