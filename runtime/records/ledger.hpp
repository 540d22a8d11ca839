#pragma once

#include "runtime/records/run.hpp"

/// A workspace's money.
namespace reeve {

/// One automation's day, the workspace's month, or all of its time.
struct spend_counter {
  money spent = 0;
  money reserved = 0;

  static auto fields(auto& self) { return std::tie(self.spent, self.reserved); }
};

/// A call counts in the day and month in which it was reserved, since that is where its money
/// was set aside.
struct reservation_record {
  money amount = 0;
  instant made_at;
  std::vector<capped_caller> callers;

  static auto fields(auto& self) { return std::tie(self.amount, self.made_at, self.callers); }
};

/// A queue of requests for money, each in a row of its own. An empty queue has no record.
struct budget_queue_record {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t outdated_end = 0; ///< Those before it were made under a cap that has changed since.
  instant review_at = never;

  static auto fields(auto& self) {
    return std::tie(self.first, self.end, self.outdated_end, self.review_at);
  }
};

/// What was spent, or was spent on one day by one automation on one model.
struct usage_record {
  money cost = 0;
  std::uint64_t calls = 0;
  std::uint64_t input_tokens = 0; ///< Cached ones too.
  std::uint64_t output_tokens = 0;

  void add(const usage_record& more) {
    add_cost(cost, more.cost);
    calls += more.calls;
    input_tokens += more.input_tokens;
    output_tokens += more.output_tokens;
  }
  static auto fields(auto& self) {
    return std::tie(self.cost, self.calls, self.input_tokens, self.output_tokens);
  }
};

} // namespace reeve
