#pragma once

#include "runtime/records/child_runs.hpp"
#include "runtime/records/ledger.hpp"

namespace reeve {

/// The stored tag of an outbox message.
enum class outbox_kind : std::uint8_t {
  reserve = 0,
  settle = 1,
  granted = 2,
  held_back = 3,
  refused = 4,
  enter = 5,
  leave = 6,
  link_pull_request = 7,
  archive = 8,
  message = 9,
  queued = 10,
  withdraw = 11,
  daily_cap_changed = 12,
  start_child = 13,
  child_answered = 14, ///< By its automation, in place of a run.
  child_reported = 15,
  lend = 16,
  stop_child = 17,
};

/// How every outbox message is stored. The rules use the types in kernel/outbox.hpp instead.
struct outbox_record {
  outbox_kind kind = outbox_kind::reserve;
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
  std::optional<thread_id> thread;
  std::string text;        ///< A message, a URL, or the title of a thread that is to be made.
  std::uint64_t entry = 0; ///< As in `thread_seat`.
  bool has_directory = false;
  std::optional<home_id> other_home; ///< Of a child, or of its caller.
  std::optional<run_id> child;
  std::optional<child_request> request;
  std::optional<child_report> report;
  std::optional<loan> lent;
  std::vector<capped_caller> callers;

  [[nodiscard]] bool is_for_run() const {
    using enum outbox_kind;
    return kind == granted || kind == held_back || kind == refused || kind == queued ||
           kind == child_answered;
  }
  /// Where the ledger, the thread or the other run lives.
  [[nodiscard]] home_id far_end() const {
    return other_home.value_or(thread ? home_of(thread->automation) : home_of(workspace));
  }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.workspace, self.run, self.number, self.automation, self.least,
                    self.amount, self.daily_cap, self.model, self.used, self.refusal, self.thread,
                    self.text, self.entry, self.has_directory, self.other_home, self.child,
                    self.request, self.report, self.lent, self.callers);
  }
};

} // namespace reeve
