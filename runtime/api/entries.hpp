#pragma once

#include "runtime/base/money.hpp"
#include "runtime/base/names.hpp"
#include "runtime/base/time.hpp"
#include "runtime/model/call.hpp"
#include "runtime/records/error.hpp"
#include "runtime/records/run.hpp"
#include "runtime/records/step.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

/// The kinds of entry in a run's transcript. `type` and the members' names are public and stored,
/// and net/gateway/openapi.yaml describes each. An entry only borrows its texts, so it is written
/// at once. They must be masked already.
namespace reeve::entries {

// The run as a whole.

struct run_queued {
  static constexpr std::string_view type = "run_queued";
  std::string_view reason;
};

struct run_started {
  static constexpr std::string_view type = "run_started";
};

struct event {
  static constexpr std::string_view type = "event";
  std::string_view name;
  std::optional<std::string_view> reason; ///< Why no step took it.
};

struct warning {
  static constexpr std::string_view type = "warning";
  std::string_view message;
};

struct cancel_requested {
  static constexpr std::string_view type = "cancel_requested";
  std::string_view reason;
};

struct run_finished {
  static constexpr std::string_view type = "run_finished";
  run_status status = run_status::succeeded;
  std::optional<run_error> error;
  money cost_usd = 0;
};

// Steps and their calls.

struct step_started {
  static constexpr std::string_view type = "step_started";
};

/// Readers also get the step's `output`, which is stored once, with the step.
struct step_finished {
  static constexpr std::string_view type = "step_finished";
  step_status status = step_status::succeeded;
  std::string_view reason; ///< Why it was skipped.
  std::string_view error;
  bool reused = false; ///< A retry took the step from the earlier run.
};

struct waiting {
  static constexpr std::string_view type = "waiting";
  std::optional<instant> until;
  std::string_view event;
  std::string_view reason;
};

struct log {
  static constexpr std::string_view type = "log";
  std::string_view text; ///< From `console.log`.
};

/// A `choose` has picked this branch, or a `parallel` has begun it.
struct branch_started {
  static constexpr std::string_view type = "branch_started";
  std::string_view branch; ///< Its name in a `parallel`, or its number from 1 in a `choose`.
  std::string_view steps;  ///< A JSON list of its steps' ids.
};

/// `once_by` has left out items of an `each`, all for one reason.
struct items_left_out {
  static constexpr std::string_view type = "items_left_out";
  std::string_view reason;
  std::uint64_t count = 0;
  std::string_view keys; ///< A JSON list of the first few.
};

struct child_started {
  static constexpr std::string_view type = "child_started";
  run_id child; ///< Written as `run_id`.
};

struct call {
  static constexpr std::string_view type = "call";
  std::uint32_t attempt = 0;
  std::string_view request; ///< JSON.
};

/// How a call ended. Exactly one of the optional members is set.
struct result {
  static constexpr std::string_view type = "result";
  std::optional<int> status;             ///< Of an HTTP reply.
  std::optional<bool> is_error;          ///< Of an MCP tool's reply.
  std::optional<int> exit_code;          ///< Of a command.
  std::optional<std::string_view> error; ///< Why no reply came.
  bool outcome_unknown = false;          ///< Written only with `error`.
};

struct retry {
  static constexpr std::string_view type = "retry";
  std::string_view reason;
  instant at;
};

// Guardrails, approvals and budgets.

struct verdict {
  static constexpr std::string_view type = "verdict";
  bool allow = false;
  std::string_view rule; ///< Empty if something other than a guardrail stopped the action.
  std::string_view reason;
  std::string_view action; ///< JSON. Written only if the action was stopped.
};

/// What a real run would have done where a dry run did nothing.
struct rehearsed {
  static constexpr std::string_view type = "rehearsed";
  std::string_view would; ///< `run`, `ask`, `block`, `deny` or `wait`.
  std::optional<std::string_view> reason;
  std::optional<std::string_view> action; ///< JSON.
};

struct approval_requested {
  static constexpr std::string_view type = "approval_requested";
  approval_id id; ///< Written as `approval_id`.
  approval_kind kind = approval_kind::step;
  std::string_view message;
};

/// One person of a quorum has approved, and others must still.
struct approval_given {
  static constexpr std::string_view type = "approval_given";
  approval_id id; ///< Written as `approval_id`.
  std::string_view by;
  std::string_view comment;
  std::uint32_t missing = 0;
};

struct approval_changed {
  static constexpr std::string_view type = "approval_changed";
  approval_id id;          ///< Written as `approval_id`.
  std::string_view change; ///< A JSON object, whose members are written beside the others.
};

struct approval_escalated {
  static constexpr std::string_view type = "approval_escalated";
  approval_id id;      ///< Written as `approval_id`.
  std::string_view to; ///< A JSON list.
};

struct decision {
  static constexpr std::string_view type = "decision";
  approval_decision decided; ///< Its members are written beside the others.
  approval_id id;            ///< Written as `approval_id`.
  bool skipped = false;
};

struct charge {
  static constexpr std::string_view type = "charge";
  money cost_usd = 0;
  bool estimated = false;
  std::optional<money> reserved_usd; ///< Set only if the cost exceeds it, which adds `overbilled`.
  std::string_view model;
  std::optional<token_usage> usage;
};

// An agent's conversation.

struct prompt {
  static constexpr std::string_view type = "prompt";
  std::string_view model;
  std::string_view role;
  std::string_view text;
};

struct reasoning {
  static constexpr std::string_view type = "reasoning";
  std::string_view text;
};

struct answer {
  static constexpr std::string_view type = "answer";
  std::string_view text;
};

struct tool_call {
  static constexpr std::string_view type = "tool_call";
  std::string_view id;
  std::string_view name;
  std::string_view connector; ///< This and `tool` are empty if no such tool was offered.
  std::string_view tool;
  std::string_view arguments; ///< JSON.
};

/// Ends a tool call as `step_finished` ends a step.
struct tool_result {
  static constexpr std::string_view type = "tool_result";
  step_status status = step_status::succeeded;
  std::string_view reason;
  std::string_view error;
};

struct trimmed {
  static constexpr std::string_view type = "trimmed";
  std::uint64_t messages = 0; ///< How many were left out to fit the model's window.
};

using kinds =
    std::variant<run_queued, run_started, event, warning, cancel_requested, run_finished,
                 step_started, step_finished, waiting, call, result, retry, verdict, rehearsed,
                 approval_requested, decision, charge, prompt, reasoning, answer, tool_call,
                 tool_result, trimmed, log, branch_started, child_started, approval_given,
                 approval_changed, approval_escalated, items_left_out>;

/// An entry of any kind. It is a struct so that other headers can declare it without this one.
struct entry : kinds {
  using kinds::kinds;
};

std::string_view type_of(const entry& given);

/// `step` is an address, or empty for an entry about the whole run.
transcript_entry to_stored(std::string step, const entry& given);

/// An entry of that type with nothing filled in, for a reader to choose by with `std::visit`.
/// None if this release does not know the type.
std::optional<entry> of_type(std::string_view type);

} // namespace reeve::entries
