#pragma once

#include "runtime/base/money.hpp"
#include "runtime/records/ids.hpp"
#include "runtime/records/names.hpp"
#include "runtime/webhook/body.hpp"

#include <limits>
#include <list>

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

enum class error_cause : std::uint8_t {
  step_error,
  max_turns,
  timeout,
  denied,
  no_prompt,
  not_configured,
  provider_limit,
  provider_auth,
  provider_error,
  interrupted,
  cancelled,
  rejected,
  approval_expired,
};
template <>
inline constexpr auto names<error_cause> =
    name_list("step_error", "max_turns", "timeout", "denied", "no_prompt", "not_configured",
              "provider_limit", "provider_auth", "provider_error", "interrupted", "cancelled",
              "rejected", "approval_expired");

/// Saturates, since a provider may report any usage at all.
constexpr void add_cost(money& total, money cost) {
  total += std::min(cost, std::numeric_limits<money>::max() - total);
}

struct run_error {
  error_cause cause = error_cause::step_error;
  std::string message;
  std::string step; ///< An address, or empty.

  static auto fields(auto& self) { return std::tie(self.cause, self.message, self.step); }
};

enum class trigger_type : std::uint8_t { on_demand, webhook, schedule, continuous };
template <>
inline constexpr auto names<trigger_type> =
    name_list("on_demand", "webhook", "schedule", "continuous");

struct trigger_facts {
  trigger_type type = trigger_type::on_demand;
  instant time;
  std::string event;
  std::string sender_id; ///< Shown as `delivery_id`.

  static auto fields(auto& self) {
    return std::tie(self.type, self.time, self.event, self.sender_id);
  }
};

/// Written once, apart from the small records that change.
struct payload_record {
  raw_body body;
  std::string headers = "{}"; ///< JSON.

  static auto fields(auto& self) { return std::tie(self.body, self.headers); }
};

/// A run's place under its automation's `concurrency`.
struct lane_ticket {
  std::string lane;
  std::uint64_t number = 0; ///< In the lane's queue; zero if it never waited.

  static auto fields(auto& self) { return std::tie(self.lane, self.number); }
};

/// One item of the `each` at `position` in its list.
struct item_place {
  std::uint32_t position = 0;
  std::uint32_t index = 0;

  bool operator==(const item_place&) const = default;
  static auto fields(auto& self) { return std::tie(self.position, self.index); }
};

struct call_progress {
  std::uint64_t token = 0; ///< Of the call in flight; a result with another is late.
  std::uint64_t epoch = 0; ///< A call from an earlier epoch was cut off by a crash.
  std::uint32_t failures = 0;
  std::uint32_t crashes = 0;
  std::uint32_t round = 0;     ///< Pages fetched, or answers that missed the schema.
  std::string sealed_next_url; ///< Sealed, since it may repeat a secret of the first URL.
  money worst_cost = 0;

  static auto fields(auto& self) {
    return std::tie(self.token, self.epoch, self.failures, self.crashes, self.round,
                    self.sealed_next_url, self.worst_cost);
  }
};

struct loop_progress {
  std::uint32_t total = 0;
  std::uint32_t started = 0;
  std::uint32_t open = 0;
  instant deadline = never;
  std::optional<run_error> failure; ///< Stops new items.

  static auto fields(auto& self) {
    return std::tie(self.total, self.started, self.open, self.deadline, self.failure);
  }
};

enum class step_phase : std::uint8_t {
  ready,
  awaiting_approval,
  calling,
  backing_off,
  sleeping,
  awaiting_event,
  looping,
};

/// How far the step under a cursor has got.
struct step_progress {
  std::string address; ///< Such as `loop[3].send`; empty until the step has begun.
  step_phase phase = step_phase::ready;
  instant wake_at = never;
  bool wake_is_timeout = false;
  instant approval_stamp;
  std::string approved_fingerprint;
  std::uint64_t gathered_bytes = 0; ///< Of pages or items so far.
  call_progress call;
  std::optional<loop_progress> loop;

  static auto fields(auto& self) {
    return std::tie(self.address, self.phase, self.wake_at, self.wake_is_timeout,
                    self.approval_stamp, self.approved_fingerprint, self.gathered_bytes, self.call,
                    self.loop);
  }
};

/// A place in one list of steps: the run's own, or those of one open item.
struct cursor {
  std::vector<item_place> nest; ///< The items around it, outermost first.
  std::uint32_t position = 0;
  std::string last_output;  ///< The address of the last step that gave one.
  instant deadline = never; ///< From the `timeout` of an `each` around it.
  bool covered = false;     ///< A person approved an `each` around it.
  step_progress step;

  /// When time alone moves the cursor on.
  [[nodiscard]] instant next_wake() const {
    const bool busy = step.phase == step_phase::ready || step.phase == step_phase::calling ||
                      step.phase == step_phase::looping;
    return busy ? never : std::min(step.wake_at, deadline);
  }
  static auto fields(auto& self) {
    return std::tie(self.nest, self.position, self.last_output, self.deadline, self.covered,
                    self.step);
  }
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
  money reported_cost = 0; ///< What its automation's tally has been told.
  std::optional<instant> started_at;
  std::optional<instant> ended_at;
  std::optional<run_id> retry_of;
  std::optional<lane_ticket> ticket;
  std::uint64_t entries = 0; ///< In the transcript.
  std::uint64_t steps_begun = 0;
  std::uint64_t calls = 0;
  std::optional<instant> last_approval_stamp;
  instant timer_due = never;
  std::string output_address; ///< Of the step row that holds the run's output.
  std::list<cursor> cursors;

  static auto fields(auto& self) {
    return std::tie(self.id, self.workspace, self.automation, self.version, self.title, self.status,
                    self.trigger, self.error, self.cost, self.reported_cost, self.started_at,
                    self.ended_at, self.retry_of, self.ticket, self.entries, self.steps_begun,
                    self.calls, self.last_approval_stamp, self.timer_due, self.output_address,
                    self.cursors);
  }
};

} // namespace reeve
