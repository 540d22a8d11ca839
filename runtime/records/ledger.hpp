#pragma once

#include "runtime/records/run.hpp"

/// A workspace's money, and the letters in which runs ask for it and account for it.
namespace reeve {

/// One automation's day, the workspace's month, or all of its time.
struct pot_record {
  money spent = 0;
  money reserved = 0;

  static auto fields(auto& self) { return std::tie(self.spent, self.reserved); }
};

/// A call counts in the day and month in which it was reserved, so no pot is surprised by it.
struct reservation_record {
  money amount = 0;
  instant made_at;

  static auto fields(auto& self) { return std::tie(self.amount, self.made_at); }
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

enum class letter_kind : std::uint8_t {
  reserve, ///< To the ledger, which answers with one of the last three.
  settle,  ///< To the ledger. Ends the reservation of the same number, if there is one.
  granted,
  held_back,
  refused,
};

/// A durable message between shards. It stays in the sender's outbox until the receiver has
/// committed it, and the receiver marks it in that same batch, so it takes effect exactly once.
struct letter {
  letter_kind kind = letter_kind::reserve;
  workspace_id workspace{};
  run_id run;
  std::uint64_t number = 0; ///< Unique in the run.
  std::string automation;
  money least = 0;
  money amount = 0; ///< The most that is asked for, or what is granted.
  std::optional<money> daily_cap;
  std::string model;
  usage_record used;
  std::optional<run_error> refusal;

  [[nodiscard]] bool is_for_ledger() const {
    return kind == letter_kind::reserve || kind == letter_kind::settle;
  }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.workspace, self.run, self.number, self.automation, self.least,
                    self.amount, self.daily_cap, self.model, self.used, self.refusal);
  }
};

} // namespace reeve
