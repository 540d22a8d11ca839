#pragma once

#include "runtime/base/time.hpp"
#include "runtime/model/action_class.hpp"
#include "runtime/records/error.hpp"

#include "runtime/model/ids.hpp"
#include "runtime/model/redirect_state.hpp"
#include <vector>

/// Where a run stands: a cursor for its own list of steps, for each open item, round or branch,
/// and for each open tool call.
namespace reeve {

/// One item, round or branch of the step at `position` in its list.
struct item_place {
  std::uint32_t position = 0;
  std::uint32_t index = 0;

  bool operator==(const item_place&) const = default;
  static auto fields(auto& self) { return std::tie(self.position, self.index); }
};

enum class call_purpose : std::uint8_t {
  action,
  model,
  judge, ///< This and the next only prepare the action.
  listing,
};

/// The call in flight, or the last one.
struct call_record {
  std::uint64_t token = 0; ///< A result that carries another token is late.
  std::uint64_t epoch = 0; ///< One from an earlier epoch is carried, or was cut off by a crash.
  call_purpose purpose = call_purpose::action;
  /// The model that is asked, the connector that is listed, or the method of a request.
  std::string party;
  action_class classed_as = action_class::read;
  bool idempotent = false;
  bool in_sandbox = false;
  bool cut_down = false; ///< Its tokens or its time were lowered to fit the money left.
  instant since;
  bool was_cut = false; ///< As in `call_finished`. Not stored.

  [[nodiscard]] bool is_read() const { return classed_as == action_class::read; }
  [[nodiscard]] bool is_write() const { return classed_as >= action_class::write; }
  [[nodiscard]] bool prepares() const { return purpose >= call_purpose::judge; }
  static auto fields(auto& self) {
    return std::tie(self.token, self.epoch, self.purpose, self.party, self.classed_as,
                    self.idempotent, self.in_sandbox, self.cut_down, self.since);
  }
};

struct call_progress {
  call_record last;
  std::uint64_t hold = 0;  ///< The number of the money set aside for it.
  bool in_attempt = false; ///< The last call worked, so the next is no further attempt.
  std::uint32_t failures = 0;
  std::uint32_t failures_in_preparing = 0;
  std::uint32_t crashes = 0;
  std::uint32_t times_held_back = 0;
  std::uint32_t pages = 0;
  std::optional<redirect_state> next;
  bool pushed = false;                    ///< The first half of opening a pull request is done.
  std::vector<std::string> cleared_rules; ///< Digests of what a judge has allowed.
  std::string rule_on_trial;              ///< The text of the rule that a judge is testing.
  std::string trial_digest;
  std::string trial_refusal;           ///< Why the judge did not allow it.
  std::string doubt;                   ///< What a person must be asked before the call is repeated.
  std::uint32_t items_paged = 0;       ///< In the pages so far.
  std::uint32_t times_turned_away = 0; ///< How often in a row a rate limit has refused the call.

  static auto fields(auto& self) {
    return std::tie(self.last, self.hold, self.in_attempt, self.failures,
                    self.failures_in_preparing, self.crashes, self.times_held_back, self.pages,
                    self.next, self.pushed, self.cleared_rules, self.rule_on_trial,
                    self.trial_digest, self.trial_refusal, self.doubt, self.items_paged,
                    self.times_turned_away);
  }
};

/// Of a step with nested lists. It counts items, rounds or branches.
struct loop_progress {
  std::uint32_t total = 0;
  std::uint32_t started = 0;
  std::uint32_t open = 0;
  instant deadline = never;
  std::optional<run_error> failure; ///< Stops new items.
  std::vector<std::string> covered; ///< Digests of the targets that its approver was shown.
  /// Keys of its `once_by` may have been lost in a restore, so each write in it is in doubt.
  bool doubts_writes = false;
  std::string last_output; ///< As in `cursor`, of the last round.

  static auto fields(auto& self) {
    return std::tie(self.total, self.started, self.open, self.deadline, self.failure, self.covered,
                    self.doubts_writes, self.last_output);
  }
};

/// An agent's conversation. Its messages are rows, numbered from zero.
struct agent_progress {
  std::uint32_t messages = 0;
  std::uint32_t opening = 0;    ///< How many of them are never dropped.
  std::uint32_t first_kept = 0; ///< Those from `opening` up to here no longer fit the window.
  std::uint32_t dropped_at = 0; ///< How many there were when some were last dropped.
  std::uint32_t turns = 0;
  std::uint32_t misses = 0;    ///< Answers that missed the schema.
  std::uint32_t overflows = 0; ///< Times that the provider found the window too small.
  std::uint32_t calls_made = 0;
  std::uint32_t calls_open = 0;
  /// The provider counted this many tokens in that many messages.
  std::uint64_t counted_tokens = 0;
  std::uint32_t counted_messages = 0;
  std::string speaker; ///< The model that the `verbatim` turns came from.
  /// The calls that failed since the last write, each as a digest and a turn.
  std::vector<std::string> failed_calls;
  std::optional<run_error> failure; ///< Ends the step once its calls have.

  static auto fields(auto& self) {
    return std::tie(self.messages, self.opening, self.first_kept, self.dropped_at, self.turns,
                    self.misses, self.overflows, self.calls_made, self.calls_open,
                    self.counted_tokens, self.counted_messages, self.speaker, self.failed_calls,
                    self.failure);
  }
};

/// What a step knows of the run that it has called.
struct child_progress {
  std::uint64_t call = 0; ///< Its number among the run's calls.
  std::optional<run_id> run;
  std::uint64_t last_report = 0;
  money cost = 0; ///< As far as it has been added to the caller's.
  bool is_at_work = true;
  bool is_clock_running = true;
  bool is_told_to_stop = false;
  bool waits = true;
  std::string described; ///< If not empty, it only asks what this automation takes.

  static auto fields(auto& self) {
    return std::tie(self.call, self.run, self.last_report, self.cost, self.is_at_work,
                    self.is_clock_running, self.is_told_to_stop, self.waits, self.described);
  }
};

/// A job that is with a script worker.
struct evaluation {
  std::uint64_t token = 0;
  std::uint64_t epoch = 0;  ///< One from an earlier epoch is lost.
  bool works_ahead = false; ///< It also evaluates for items that have not begun.

  static auto fields(auto& self) { return std::tie(self.token, self.epoch, self.works_ahead); }
};

enum class step_phase : std::uint8_t {
  ready,
  awaiting_approval,
  calling,
  backing_off,
  sleeping,
  awaiting_event,
  looping,         ///< Waits for its items, or its tool calls.
  reserving,       ///< Waits for the ledger's response.
  in_line,         ///< Waits for another call of this run: for its money, or for the sandbox.
  entering,        ///< Waits for its thread's response.
  awaiting_thread, ///< Another run is at work there.
  awaiting_budget, ///< Its request is in one of the ledger's queues.
  awaiting_room,   ///< Waits for room on its node for its call.
  evaluating,
  awaiting_child,
};

/// Whether it waits behind other runs, for as long as its run's and its loop's time lasts.
constexpr bool is_queued(step_phase phase) {
  return phase == step_phase::awaiting_budget || phase == step_phase::awaiting_room;
}

/// How far the step under a cursor has got.
struct step_progress {
  /// Such as `loop[3].send`, or `agent[2]` for a tool call; empty until the step has begun.
  std::string address;
  step_phase phase = step_phase::ready;
  instant wake_at = never;
  bool wake_is_timeout = false;
  instant approval_stamp;
  std::string approved_fingerprint;
  std::uint64_t gathered_bytes = 0; ///< Of pages or items so far.
  call_progress call;
  std::optional<loop_progress> loop;
  std::optional<agent_progress> agent;
  instant wake_set_at; ///< What the clock showed when `wake_at` was chosen.
  std::optional<evaluation> script_job;
  bool awaits_condition = false;         ///< Its `if` has not been decided.
  std::vector<std::string> kept_scripts; ///< The groups whose results are in rows.
  std::optional<child_progress> child;
  bool has_items = false;   ///< Those of an `each` are chosen and stored, and their keys are held.
  bool was_doubted = false; ///< A person has been asked because of `doubts_writes`.

  void plan_wake(instant due, instant now) {
    wake_at = due;
    wake_set_at = now;
  }
  static auto fields(auto& self) {
    return std::tie(self.address, self.phase, self.wake_at, self.wake_is_timeout,
                    self.approval_stamp, self.approved_fingerprint, self.gathered_bytes, self.call,
                    self.loop, self.agent, self.wake_set_at, self.script_job, self.awaits_condition,
                    self.kept_scripts, self.child, self.has_items, self.was_doubted);
  }
};

/// A call that an agent picked. Its arguments are in a row of their own.
struct tool_place {
  std::uint32_t result_message = 0;
  std::uint32_t result_bytes = 0; ///< How much of its result the model gets.
  bool in_sandbox = false;        ///< Such calls of one agent go one at a time.

  static auto fields(auto& self) {
    return std::tie(self.result_message, self.result_bytes, self.in_sandbox);
  }
};

struct cursor {
  std::vector<item_place> nest; ///< The items around it, outermost first.
  std::uint32_t position = 0;
  std::string last_output;  ///< The address of the last step that gave one.
  instant deadline = never; ///< From the `timeout` of a step around it.
  step_progress step;
  std::optional<tool_place> tool; ///< If set, it stands beside its agent's cursor.
  /// As in `run_record`. It stays set here after the run's own flag was cleared for another cursor.
  bool restored = false;
  /// These two say what has happened in its list so far, nested lists included.
  bool may_have_written = false;
  bool has_passed_failure = false; ///< By `on_error`, `on_reject` or `on_expire`.
  bool lacks_output = false;       ///< In a dry run: a real one would have a later `last_output`.
  bool is_halted = false;          ///< A branch beside it has failed, so it begins no step.

  /// Whether something outside the run is at work for it, so that the run cannot end yet.
  [[nodiscard]] bool has_open_call() const {
    return step.phase == step_phase::calling || step.phase == step_phase::awaiting_child;
  }
  /// Whether it is in a nested list of the step under `outer`.
  [[nodiscard]] bool is_inside(const cursor& outer) const {
    const auto depth = outer.nest.size();
    return nest.size() > depth && nest[depth].position == outer.position &&
           std::equal(outer.nest.begin(), outer.nest.end(), nest.begin());
  }
  /// When time alone moves the cursor on.
  [[nodiscard]] instant next_wake() const {
    if (is_queued(step.phase) || step.phase == step_phase::evaluating)
      return deadline;
    if (step.phase == step_phase::awaiting_child)
      return step.child && step.child->is_told_to_stop ? never : std::min(step.wake_at, deadline);
    const bool at_rest =
        step.phase == step_phase::awaiting_approval || step.phase == step_phase::backing_off ||
        step.phase == step_phase::sleeping || step.phase == step_phase::awaiting_event;
    return at_rest ? std::min(step.wake_at, deadline) : never;
  }
  static auto fields(auto& self) {
    return std::tie(self.nest, self.position, self.last_output, self.deadline, self.step, self.tool,
                    self.restored, self.may_have_written, self.has_passed_failure,
                    self.lacks_output, self.is_halted);
  }
};

} // namespace reeve
