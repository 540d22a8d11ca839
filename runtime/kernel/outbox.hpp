#pragma once

#include "runtime/records/outbox.hpp"

/// Durable messages between shards. Each stays in its sender's outbox until the receiver has
/// committed it, and the receiver marks it in that same batch, so it takes effect exactly once.
/// They may arrive in any order. `to_record` gives the row, and `to_message` in messages.hpp reads
/// it back.
namespace reeve {

template <class T>
concept outbox_message = requires(const T& sent) {
  { sent.to_record() } -> std::same_as<outbox_record>;
};

/// The run that a message is from or for, and which of its requests the message belongs to. No two
/// messages of one type may have the same correlation.
struct correlation {
  workspace_id workspace{};
  run_id run;
  std::uint64_t number = 0;
  std::string automation;
};

inline correlation correlation_of(const run_record& run, std::uint64_t number) {
  return {run.workspace, run.id, number, run.automation};
}

// To a ledger.

/// Asks the ledger to set money aside for one call. It replies with `budget_granted`,
/// `budget_refused` or `reserve_again`, and first with `budget_queued` if that takes a while.
struct reserve_budget {
  correlation about;
  money least = 0; ///< The call cannot be cut down to cost less.
  money most = 0;
  std::optional<money> daily_cap;
  std::vector<capped_caller> callers;
  [[nodiscard]] outbox_record to_record() const;
  static reserve_budget from_record(const outbox_record& row);
};
/// The run no longer waits for the reply. If it is granted all the same, the run hands it back.
struct withdraw_budget_request {
  correlation about;
  [[nodiscard]] outbox_record to_record() const;
};
/// Counts what a call cost, and ends its reservation if it had one.
struct settle_budget {
  correlation about;
  std::string model;
  usage_record used;
  [[nodiscard]] outbox_record to_record() const;
};
/// From an automation, whose queued requests carry a `daily_cap` that no longer holds.
struct daily_cap_changed {
  correlation about; ///< The run stands for the automation, and the number is the new version.
  [[nodiscard]] outbox_record to_record() const;
};

// From a ledger to a run.

struct budget_granted {
  correlation about;
  money amount = 0;
  std::optional<money> daily_cap; ///< The request's, which may have been edited while it waited.
  [[nodiscard]] outbox_record to_record() const;
};
struct budget_refused {
  correlation about;
  run_error error;
  std::optional<money> daily_cap; ///< As in `budget_granted`.
  [[nodiscard]] outbox_record to_record() const;
};
/// Other calls have reserved the money that is left, so the request waits in a queue.
struct budget_queued {
  correlation about;
  [[nodiscard]] outbox_record to_record() const;
};
/// The ledger has dropped the request, and the run is to make it anew under the present caps.
struct reserve_again {
  correlation about;
  [[nodiscard]] outbox_record to_record() const;
};

// Between a run and its children.

/// To the child's automation. `child_reported` follows, from that or from the child.
struct start_child {
  correlation about;
  std::shared_ptr<const child_request> request;
  [[nodiscard]] outbox_record to_record() const;
};
struct child_reported {
  /// The child's own, whose number orders its reports; or that of `start_child`, from the
  /// automation.
  correlation about;
  home_id from{};
  std::shared_ptr<const child_report> report;
  [[nodiscard]] outbox_record to_record() const;
};
struct money_lent {
  correlation about;
  run_id child;
  loan lent;
  [[nodiscard]] outbox_record to_record() const;
};
struct stop_child {
  correlation about;
  run_id child;
  std::string reason;
  [[nodiscard]] outbox_record to_record() const;
};

// From a run to a thread.

/// The thread replies with `thread_entered` or `thread_refused`, and first with `thread_busy` if
/// another run is at work in it.
struct enter_thread {
  correlation about;
  thread_id thread;
  std::string title; ///< If not empty, the thread is made if it does not exist.
  [[nodiscard]] outbox_record to_record() const;
};
struct leave_thread {
  correlation about;
  thread_id thread;
  money cost = 0;
  bool has_directory = false; ///< The run used the thread's working directory.
  [[nodiscard]] outbox_record to_record() const;
};
struct link_pull_request {
  correlation about;
  thread_id thread;
  std::string url;
  [[nodiscard]] outbox_record to_record() const;
};
struct archive_thread {
  correlation about;
  thread_id thread;
  [[nodiscard]] outbox_record to_record() const;
};
struct post_to_thread {
  correlation about;
  thread_id thread;
  std::string text;
  [[nodiscard]] outbox_record to_record() const;
};

// From a thread to a run.

struct thread_entered {
  correlation about;
  thread_id thread;
  std::uint64_t entry = 0; ///< As in `thread_seat`.
  bool has_directory = false;
  [[nodiscard]] outbox_record to_record() const;
};
struct thread_busy {
  correlation about;
  thread_id thread;
  [[nodiscard]] outbox_record to_record() const;
};
struct thread_refused {
  correlation about;
  thread_id thread;
  run_error error;
  [[nodiscard]] outbox_record to_record() const;
};

} // namespace reeve
