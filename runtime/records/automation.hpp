#pragma once

#include "runtime/records/run.hpp"

namespace reeve {

enum class automation_state : std::uint8_t { active, paused, deleted, goal_met };
template <>
inline constexpr auto names<automation_state> =
    name_list("active", "paused", "deleted", "goal_met");

struct automation_record {
  automation_id id{};
  workspace_id workspace{};
  std::string name; ///< Empty if it only owns a person's thread. It is then in no list.
  std::uint32_t version = 0;
  automation_state state = automation_state::active;
  instant created_at;
  std::uint64_t creator = 0;
  std::string creator_email;
  std::string sealed_token;
  std::string sealed_url_secret;
  /// If set, only its creator sees it, its thread, its runs and its approvals.
  bool is_private = false;
  std::uint32_t restores = 0; ///< How often it has come back from a backup.

  [[nodiscard]] bool is_open_to(std::uint64_t member) const {
    return !is_private || member == creator;
  }
  static auto fields(auto& self) {
    return std::tie(self.id, self.workspace, self.name, self.version, self.state, self.created_at,
                    self.creator, self.creator_email, self.sealed_token, self.sealed_url_secret,
                    self.is_private, self.restores);
  }
};

struct day_tally {
  instant day;
  std::uint64_t runs = 0;
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;

  static auto fields(auto& self) {
    return std::tie(self.day, self.runs, self.succeeded, self.failed);
  }
};

/// Today and the six UTC days before it.
inline instant first_tallied_day(instant now) {
  return std::chrono::floor<std::chrono::days>(now) - std::chrono::days{6};
}

/// What changes with every run of an automation.
struct activity_record {
  instant last_stamp;
  std::optional<instant> last_run;
  money cost = 0;
  std::vector<day_tally> days;
  std::uint64_t queued = 0;
  instant next_tick = never;
  instant last_slot;
  instant next_retention_sweep = never;
  /// How many deliveries that started nothing kept their body in `body_second`.
  instant body_second;
  std::uint32_t bodies_kept = 0;
  instant watching_since = never; ///< When its watcher was last set going, unless it is stopped.
  bool restored = false;          ///< From a backup, so `next_tick` may have fired since.
  /// The latest time that the clock has shown since the plans were last checked against it.
  instant latest_time;
  instant clock_set_back_at;
  /// After the clock was set back: no stamp between `last_stamp` and this one is in use.
  instant next_used_stamp = never;
  /// The runs of ticks that may still be in a continued thread, or in line for it. At most two.
  std::vector<instant> thread_ticks;
  /// How many runs its public page has started in `page_minute`.
  instant page_minute;
  std::uint32_t page_runs = 0;

  static auto fields(auto& self) {
    return std::tie(self.last_stamp, self.last_run, self.cost, self.days, self.queued,
                    self.next_tick, self.last_slot, self.next_retention_sweep, self.body_second,
                    self.bodies_kept, self.watching_since, self.restored, self.latest_time,
                    self.clock_set_back_at, self.next_used_stamp, self.thread_ticks,
                    self.page_minute, self.page_runs);
  }
};

struct class_tally {
  std::uint64_t approved = 0;
  std::uint64_t rejected = 0;
  std::uint64_t blocked = 0;

  static auto fields(auto& self) { return std::tie(self.approved, self.rejected, self.blocked); }
};

/// What people and guardrails have said about an automation's actions.
struct trust_record {
  std::vector<class_tally> classes = std::vector<class_tally>(action_class_names.size());
  std::uint64_t streak = 0;        ///< Writes approved in a row.
  std::uint32_t since_version = 0; ///< Earlier versions had other steps.

  static auto fields(auto& self) { return std::tie(self.classes, self.streak, self.since_version); }
};

enum class delivery_outcome : std::uint8_t {
  started,
  filtered,
  duplicate,
  paused,
  bad_signature,
  bad_body,
  skipped,
  debounced,
};
template <>
inline constexpr auto names<delivery_outcome> =
    name_list("started", "filtered", "duplicate", "paused", "bad_signature", "bad_body", "skipped",
              "debounced");

inline constexpr duration delivery_log_span = std::chrono::days{7};

struct delivery_record {
  trigger_facts trigger;
  delivery_outcome outcome = delivery_outcome::started;
  std::string reason;
  std::optional<run_id> run; ///< Holds the payload, if this delivery started it.
  bool body_kept = false;    ///< In a row of its own.
  bool is_replay = false;

  static auto fields(auto& self) {
    return std::tie(self.trigger, self.outcome, self.reason, self.run, self.body_kept,
                    self.is_replay);
  }
};

/// A sender's id that has been used.
struct seen_record {
  instant delivery_stamp;
  std::optional<run_id> run;

  static auto fields(auto& self) { return std::tie(self.delivery_stamp, self.run); }
};

/// The unfinished runs that share one `concurrency.key`. Waiting ones have the numbers from
/// `called + 1` to `issued`, with gaps where they were cancelled.
struct concurrency_group_record {
  std::uint32_t active = 0;
  std::uint64_t waiting = 0;
  std::uint64_t called = 0;
  std::uint64_t issued = 0;
  std::vector<instant> holders; ///< For `cancel_previous`: runs not yet told to stop, oldest first.
  std::uint64_t last_tick = 0;  ///< The number of the last tick that had to wait.

  static auto fields(auto& self) {
    return std::tie(self.active, self.waiting, self.called, self.issued, self.holders,
                    self.last_tick);
  }
};

/// The length of the name of a concurrency group or a burst.
inline constexpr std::size_t group_name_bytes = 16;

/// The latest delivery of a debounced burst. Its payload is in a row beside this one.
struct burst_record {
  instant ends_at;
  instant delivery_stamp;
  std::uint64_t count = 0;
  trigger_facts trigger;
  bool restored = false; ///< From a backup, so it may have ended since.
  /// How many payloads `collect` has kept in further rows, and about how large they are.
  std::uint64_t collected = 0;
  std::uint64_t collected_bytes = 0;

  static auto fields(auto& self) {
    return std::tie(self.ends_at, self.delivery_stamp, self.count, self.trigger, self.restored,
                    self.collected, self.collected_bytes);
  }
};

} // namespace reeve
