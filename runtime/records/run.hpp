#pragma once

#include "runtime/base/names.hpp"
#include "runtime/formats/body.hpp"
#include "runtime/model/file.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/records/crash_history.hpp"
#include "runtime/records/cursor.hpp"
#include "runtime/rows/large_text.hpp"

#include <list>
#include <utility>

namespace reeve {

enum class run_status : std::uint8_t {
  queued,
  running,
  awaiting_approval,
  waiting,
  pending_cancel,
  succeeded,
  failed,
  cancelled,
};
template <>
inline constexpr auto names<run_status> =
    name_list("queued", "running", "awaiting_approval", "waiting", "pending_cancel", "succeeded",
              "failed", "cancelled");

constexpr bool has_ended(run_status status) {
  return status == run_status::succeeded || status == run_status::failed ||
         status == run_status::cancelled;
}
constexpr bool is_suspended(run_status status) {
  return status == run_status::awaiting_approval || status == run_status::waiting;
}

enum class trigger_type : std::uint8_t {
  on_demand,
  webhook,
  schedule,
  continuous,
  event,
  call,
  form,
  chat,
  poll,
  mcp
};
template <>
inline constexpr auto names<trigger_type> =
    name_list("on_demand", "webhook", "schedule", "continuous", "event", "call", "form", "chat",
              "poll", "mcp");

struct trigger_facts {
  trigger_type type = trigger_type::on_demand;
  instant time;
  std::string event;
  std::string sender_id; ///< Shown as `delivery_id`.
  /// A model's output started the run, and outside data may have tainted that output.
  bool is_second_hand = false;
  bool must_ask_first = false; ///< The watcher's `ask_me_before` binds it.
  std::uint32_t depth = 0;     ///< How many of Reeve's own events, one after another, led to it.
  std::string visitor;         ///< Who wrote in a chat. It is no credential.
  std::string member;          ///< The email of whoever used a page that is for members.
  std::string method;          ///< Of a webhook's request, unless that is POST.

  [[nodiscard]] bool is_from_page() const {
    return type == trigger_type::form || type == trigger_type::chat;
  }
  [[nodiscard]] bool is_tainted() const {
    return is_second_hand || type == trigger_type::webhook || type == trigger_type::event ||
           is_from_page() || type == trigger_type::poll || type == trigger_type::mcp;
  }
  static auto fields(auto& self) {
    return std::tie(self.type, self.time, self.event, self.sender_id, self.is_second_hand,
                    self.must_ask_first, self.depth, self.visitor, self.member, self.method);
  }
};

/// A `raw_body` whose bytes may be in blobs.
struct stored_body {
  std::string content_type;
  std::string content_encoding;
  large_text bytes;
  bool always_lists = false;

  static stored_body of(raw_body body) {
    return {std::move(body.content_type), std::move(body.content_encoding), std::move(body.bytes),
            body.always_lists};
  }
  static auto fields(auto& self) {
    return std::tie(self.content_type, self.content_encoding, self.bytes, self.always_lists);
  }
};

/// Written once, apart from the small records that change.
struct payload_record {
  stored_body body;
  std::string headers = "{}"; ///< JSON.
  std::string query;          ///< A JSON object; empty if the URL had none.
  /// If any of the above is masked: this record with its true values, sealed.
  large_text sealed;
  large_text burst; ///< A JSON list of the payloads that `debounce.collect` gathered, or empty.
  std::vector<stored_file> files; ///< Those that it names, and that its run may use.

  static auto fields(auto& self) {
    return std::tie(self.body, self.headers, self.query, self.sealed, self.burst, self.files);
  }
};

/// A run's place under its automation's `concurrency`.
struct concurrency_ticket {
  std::string concurrency_group;
  /// Its place in the concurrency group's queue; zero if it never waited.
  std::uint64_t number = 0;

  static auto fields(auto& self) { return std::tie(self.concurrency_group, self.number); }
};

/// Counts time only while it runs.
struct stopwatch {
  duration used{};
  std::optional<instant> since;

  void set_running(bool running, instant now) {
    if (since && !running)
      used += std::max(now - *std::exchange(since, std::nullopt), duration{});
    else if (!since && running)
      since = now;
  }
  /// When it will show `limit`, if it goes on as it is.
  [[nodiscard]] instant reaches(duration limit) const {
    return since ? *since + (limit - used) : never;
  }
  static auto fields(auto& self) { return std::tie(self.used, self.since); }
};

/// Money that is set aside for one call, which may be a child's.
struct money_hold {
  enum class ledger_state : std::uint8_t {
    not_involved,
    asked,
    granted,
    borrowing, ///< It waits for the run's caller, and the ledger comes after that.
    wanted,    ///< By a child. It does not count until there is room for it.
  };

  std::uint64_t number = 0;
  money amount = 0;
  ledger_state ledger = ledger_state::not_involved;
  money least = 0;
  /// For a child's call: the number of the `child_progress`, and that of the child's own hold.
  std::uint64_t call = 0;
  std::uint64_t number_in_child = 0;

  static auto fields(auto& self) {
    return std::tie(self.number, self.amount, self.ledger, self.least, self.call,
                    self.number_in_child);
  }
};

/// An automation whose run waits for a child, so that the child's calls count toward its day too.
struct capped_caller {
  std::string automation;
  money daily_cap = 0;

  static auto fields(auto& self) { return std::tie(self.automation, self.daily_cap); }
};

/// A child's tie to the run that waits for it.
struct caller_link {
  std::uint64_t call = 0;            ///< As in the caller's `child_progress`.
  std::vector<capped_caller> capped; ///< As of its latest loan.
  bool may_have_hidden_output = false;
  std::string last_told; ///< A digest of its last report.

  static auto fields(auto& self) {
    return std::tie(self.call, self.capped, self.may_have_hidden_output, self.last_told);
  }
};

/// A run's part in a thread.
struct thread_seat {
  thread_id id;
  std::uint64_t entry = 0;         ///< Its number among the thread's runs; zero until it is let in.
  bool continues = false;          ///< Its agents are given the thread's history.
  std::uint32_t messages_sent = 0; ///< To other threads.

  static auto fields(auto& self) {
    return std::tie(self.id, self.entry, self.continues, self.messages_sent);
  }
};

/// Something that a person should know of, though it did not stop the run.
struct run_warning {
  std::string step; ///< An address, or empty.
  std::string message;

  bool operator==(const run_warning&) const = default;
  static auto fields(auto& self) { return std::tie(self.step, self.message); }
};

/// A run's header. Its size depends on how many items are open, never on how much has been done.
struct run_record {
  run_id id;
  workspace_id workspace{};
  std::string automation;
  std::uint32_t version = 0;
  std::string title;
  run_status status = run_status::queued;
  trigger_facts trigger;
  std::optional<run_error> error;
  money cost = 0;
  money reported_cost = 0; ///< The cost that has been reported to its automation so far.
  std::optional<instant> started_at;
  std::optional<instant> ended_at;
  std::optional<run_id> retry_of;
  std::optional<concurrency_ticket> ticket;
  std::uint64_t entries = 0; ///< In the transcript.
  std::uint64_t steps_begun = 0;
  std::uint64_t calls = 0; ///< Numbers its calls, money holds and outbox messages.
  std::optional<instant> last_approval_stamp;
  instant timer_due = never;
  std::string output_address; ///< Of the step row that holds the run's output.
  std::list<cursor> cursors;
  std::vector<money_hold> holds;
  stopwatch wall_clock;
  stopwatch execution;
  bool failing = false;    ///< It fails with `error` as soon as its calls have closed.
  bool overbilled = false; ///< A call cost more than was set aside for it.
  bool dry_run = false;
  std::optional<run_id> sandbox_of; ///< Whose working directory it uses, once it has needed one.
  std::optional<thread_seat> thread;
  bool restored = false;         ///< From a backup, so its next write may already have happened.
  std::uint32_t warnings = 0;    ///< How many it has had. The first of them are kept in a row.
  std::uint32_t hidden_rows = 0; ///< How many rows hold the values that it hides.
  /// What its idempotency keys derive from, such as its slot. If empty, they derive from its id.
  std::string key_seed;
  crash_history crashes;
  std::uint64_t stored_bytes = 0;          ///< Of its parts and their blobs.
  std::vector<std::uint32_t> recent_blobs; ///< The start of each digest that it has last counted.
  std::optional<run_id> parent;
  std::optional<caller_link> caller; ///< Set if the parent waits for it.
  /// The members who started, retried or replayed it or its callers. The latest comes last.
  std::vector<std::uint64_t> starters;
  std::optional<run_id> first_try; ///< Where its chain of retries began.
  /// The member who gave `repeat_writes` for this retry, or for its caller's; otherwise zero.
  std::uint64_t repeats_writes_for = 0;
  bool may_have_written = false;    ///< Also in the runs that it retries, or in its children.
  std::optional<run_error> failure; ///< Set once the steps of `on_failure` have begun.
  bool is_sensitive = false;        ///< A `sensitive` step called it, so all its steps are.
  bool lacks_output = false;        ///< It is a dry run, and a real one would have had another.
  bool has_passed_failure = false;  ///< As in `cursor`, once it has succeeded.
  bool has_left_mark = false;       ///< As in `step_record`, of any step.
  std::uint32_t files = 0;          ///< How often it has come to hold a file.
  std::string thread_key;           ///< The name of the `keyed_thread` that counts it, or empty.
  /// Set if the request that started it waits for a `respond` step.
  std::optional<instant> reply_wanted_by;
  bool has_replied = false; ///< Its `reply_record` is stored.

  [[nodiscard]] run_id directory() const {
    return sandbox_of.value_or(thread ? thread->id.as_run() : id);
  }
  static auto fields(auto& self) {
    return std::tie(self.id, self.workspace, self.automation, self.version, self.title, self.status,
                    self.trigger, self.error, self.cost, self.reported_cost, self.started_at,
                    self.ended_at, self.retry_of, self.ticket, self.entries, self.steps_begun,
                    self.calls, self.last_approval_stamp, self.timer_due, self.output_address,
                    self.cursors, self.holds, self.wall_clock, self.execution, self.failing,
                    self.overbilled, self.dry_run, self.sandbox_of, self.thread, self.restored,
                    self.warnings, self.hidden_rows, self.key_seed, self.crashes, self.stored_bytes,
                    self.recent_blobs, self.parent, self.caller, self.starters, self.first_try,
                    self.repeats_writes_for, self.may_have_written, self.failure, self.is_sensitive,
                    self.lacks_output, self.has_passed_failure, self.has_left_mark, self.files,
                    self.thread_key, self.reply_wanted_by, self.has_replied);
  }
};

} // namespace reeve
