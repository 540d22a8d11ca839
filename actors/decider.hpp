#pragma once

#include "actors/services.hpp"

#include <deque>

namespace reeve {

/// The inside of every actor under a shard: decides its messages one at a time,
/// in order, and never waits. A decision that needs a slow read is dropped, and made again when
/// the rows have come.
class decider {
public:
  /// `fetched` must lead to a call of `resume`, from the actor's own context.
  decider(services& around, std::function<void(fetched_rows)> fetched)
      : around_(&around), fetched_(std::move(fetched)) {}

  void take(message sent);
  void resume(fetched_rows rows);

  /// Whether it holds nothing that is worth staying alive for.
  [[nodiscard]] bool idle() const { return waiting_.empty() && expected_ == 0; }

private:
  void work();
  /// False if it waits for a read.
  bool try_first();
  void give_up(const std::string& reason);
  void finish_first();

  services* around_;
  std::function<void(fetched_rows)> fetched_;
  std::deque<message> waiting_;
  fetched_rows rows_;
  run_memo memo_;
  /// Results of calls and requests to resume that are on their way here.
  std::ptrdiff_t expected_ = 0;
};

} // namespace reeve
