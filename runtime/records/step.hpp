#pragma once

#include "runtime/base/money.hpp"
#include "runtime/base/names.hpp"
#include "runtime/model/action_class.hpp"
#include "runtime/model/call.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/rows/large_text.hpp"

namespace reeve {

enum class approval_status : std::uint8_t { pending, approved, rejected, expired, cancelled };
template <>
inline constexpr auto names<approval_status> =
    name_list("pending", "approved", "rejected", "expired", "cancelled");

enum class approval_kind : std::uint8_t { step, in_doubt, tool_call, question };
template <>
inline constexpr auto names<approval_kind> = name_list("step", "in_doubt", "tool_call", "question");

struct approval_decision {
  approval_status status = approval_status::pending;
  std::string decided_by;
  std::optional<instant> decided_at;
  std::string comment;
  std::string inputs; ///< A JSON object, masked; empty unless the approval asked for any.

  static auto fields(auto& self) {
    return std::tie(self.status, self.decided_by, self.decided_at, self.comment, self.inputs);
  }
};

/// One person's yes to the action as it now is.
struct approval_vote {
  std::uint64_t member = 0;
  std::string email;
  instant time;
  std::string comment;

  static auto fields(auto& self) {
    return std::tie(self.member, self.email, self.time, self.comment);
  }
};

/// What a step's `approval` allows and demands, beyond one person's yes or no.
struct approval_terms {
  std::vector<std::string> edit; ///< Paths.
  bool may_drop = false;
  std::string inputs; ///< A JSON object, as in the definition; or empty.
  bool continues_on_reject = false;
  std::uint32_t quorum = 1;
  std::vector<std::uint64_t> excluded; ///< The members who may not approve.
  std::vector<std::string> escalate_to;
  instant escalates_at = never;

  static auto fields(auto& self) {
    return std::tie(self.edit, self.may_drop, self.inputs, self.continues_on_reject, self.quorum,
                    self.excluded, self.escalate_to, self.escalates_at);
  }
};

struct approval_record {
  approval_kind kind = approval_kind::step;
  std::string step;
  std::string message;
  large_text action; ///< JSON, exactly as shown.
  std::vector<std::string> approvers;
  instant expires_at = never;
  approval_decision decision;
  std::optional<action_class> classed_as; ///< Whose trust record the decision goes to.
  std::vector<action_class> classes;      ///< Of all the actions that it lets through.
  bool skipped = false; ///< It was approved with `skip`, so the write was not repeated.
  approval_terms terms;
  bool is_escalated = false;
  std::vector<approval_vote> votes;
  std::uint32_t revision = 0; ///< How often approvers have changed it.
  bool has_drops = false;
  std::vector<large_text> changes; ///< Each is JSON, with both versions of what it changed.

  static auto fields(auto& self) {
    return std::tie(self.kind, self.step, self.message, self.action, self.approvers,
                    self.expires_at, self.decision, self.classed_as, self.classes, self.skipped,
                    self.terms, self.is_escalated, self.votes, self.revision, self.has_drops,
                    self.changes);
  }
};

enum class step_status : std::uint8_t {
  running,
  awaiting_approval,
  waiting,
  succeeded,
  failed,
  skipped,
  cancelled,
  carried_over, ///< Not begun: a retry keeps only the unfinished step's keys and items.
};
template <>
inline constexpr auto names<step_status> =
    name_list("running", "awaiting_approval", "waiting", "succeeded", "failed", "skipped",
              "cancelled", "carried_over");

/// The row of the run's `output` template, at an address that no step can have.
inline constexpr std::string_view output_row_address = "$output";

/// The address of the step in which a check's agent looks and decides.
inline constexpr std::string_view check_step_id = "check";

/// In place of a sealed output, in a retry that may not have the earlier run's hidden values.
inline constexpr std::string_view withheld_seal = "-";

struct step_record {
  step_status status = step_status::running;
  std::uint32_t attempts = 0;
  large_text output; ///< JSON, masked; empty if the step gives none.
  std::string error;
  std::string item_errors; ///< JSON; of an `each`.
  std::optional<approval_decision> approval;
  money cost = 0;
  instant started_at;
  std::optional<instant> ended_at;
  bool passed = false; ///< The run went on past it, so a retry will not run it again.
  bool wrote = false;  ///< One of its writes may have reached the service.
  bool outcome_unknown = false;
  std::optional<run_id> key_run; ///< Whose idempotency key it uses, if not this run's.
  std::string items_digest;
  std::string reason;    ///< Why it was skipped.
  bool withheld = false; ///< Set in a dry run if a real run would have given it an output.
  bool is_agent = false;
  large_text sealed_output;   ///< The true output, if `output` hides any of it.
  bool sensitive = false;     ///< Its whole output is hidden.
  std::string key_seed;       ///< As in `run_record`, of `key_run`.
  bool in_doubt = false;      ///< In an earlier run its write may have happened.
  std::string sealed_comment; ///< The true comment of `approval`, if that hides any of it.
  std::string request_digest; ///< Of the write that it last sent.
  bool is_outdated = false;   ///< A retry reuses it, though its definition has changed since.
  std::uint32_t rounds = 0;   ///< How many a `repeat` has begun.
  /// In a retry: the id of a nested step that may have written, so that its branch goes on.
  std::string goes_on_in;
  std::uint32_t item_count = 0; ///< Of the items that an `each` has stored.
  std::uint32_t batch = 0;      ///< How many of them make one `item`; zero if it is no list.
  std::uint32_t left_out = 0;   ///< How many others it has left out.
  bool has_item_notes = false;  ///< See `item_note`.
  /// A retry on this version may not use what is hidden in its items and edits.
  bool is_withholding = false;
  large_text sealed_edits;   ///< An approver's changes, as a JSON list; see `run/edits.cpp`.
  std::string sealed_inputs; ///< The true inputs of `approval`, if that hides any.
  std::optional<run_id> child;
  std::string input_digest;        ///< Of what that child was given.
  bool has_passed_failure = false; ///< As in `cursor`, of a step inside it or in its child.
  /// It has set state, or its child has, or has finished a `once_by` key. That is no write, but the
  /// same steps would now find something else.
  bool has_left_mark = false;
  bool has_changed_items = false; ///< An approver has edited or dropped some.
  /// In a retry: the inputs on which steps inside it have acted. JSON, or sealed.
  std::string settled_inputs;
  std::uint32_t pages = 0; ///< How many it has read, if it pages.
  bool has_more = false;   ///< Its paging stopped at a limit.

  /// Whether it, or a part of it, failed or was turned down. The run may have gone on all the same.
  [[nodiscard]] bool was_left_undone() const {
    return status == step_status::failed || has_passed_failure ||
           (status == step_status::skipped && approval &&
            approval->status != approval_status::approved);
  }
  [[nodiscard]] bool may_have_written() const { return wrote || outcome_unknown || in_doubt; }

  static auto fields(auto& self) {
    return std::tie(self.status, self.attempts, self.output, self.error, self.item_errors,
                    self.approval, self.cost, self.started_at, self.ended_at, self.passed,
                    self.wrote, self.outcome_unknown, self.key_run, self.items_digest, self.reason,
                    self.withheld, self.is_agent, self.sealed_output, self.sensitive, self.key_seed,
                    self.in_doubt, self.sealed_comment, self.request_digest, self.is_outdated,
                    self.rounds, self.goes_on_in, self.item_count, self.batch, self.left_out,
                    self.has_item_notes, self.is_withholding, self.sealed_edits, self.sealed_inputs,
                    self.child, self.input_digest, self.has_passed_failure, self.has_left_mark,
                    self.has_changed_items, self.settled_inputs, self.pages, self.has_more);
  }
};

/// What an `each` keeps beside an item, if it has `once_by` or an approver may change its items.
struct item_note {
  std::string key_digest; ///< Empty unless the run is to take, finish or free a key for it.
  std::string key;        ///< Masked.
  /// A retry leaves items out in their places, so that the others keep their addresses.
  bool is_left_out = false;
  bool has_written = false; ///< It may have, in an earlier try.

  static auto fields(auto& self) {
    return std::tie(self.key_digest, self.key, self.is_left_out, self.has_written);
  }
};

/// How one item of an `each` ended.
struct item_result {
  large_text output; ///< JSON, masked.
  std::string failed_step;
  std::string error;
  large_text sealed_output; ///< As in `step_record`.

  static auto fields(auto& self) {
    return std::tie(self.output, self.failed_step, self.error, self.sealed_output);
  }
};

constexpr bool is_tool_call(std::string_view address) {
  return address.ends_with(']');
}

/// A call that an agent picked.
struct picked_call {
  std::string id;        ///< The model's own.
  std::string name;      ///< As the model wrote it.
  std::string connector; ///< This and `tool` are empty if no such tool was offered.
  std::string tool;
  std::string arguments;        ///< Masked.
  std::string sealed_arguments; ///< The true ones, if `arguments` hides any.

  static auto fields(auto& self) {
    return std::tie(self.id, self.name, self.connector, self.tool, self.arguments,
                    self.sealed_arguments);
  }
};

/// A tool of one conversation. Its offer stays as it was, since providers cache and sign by it.
struct offered_tool {
  tool_offer offer;
  std::string connector;
  std::string tool;
  /// A check is not offered it. If it is called all the same, the gate says why it is refused.
  bool is_withheld = false;

  static auto fields(auto& self) {
    return std::tie(self.offer, self.connector, self.tool, self.is_withheld);
  }
};

/// What an MCP server listed.
struct listing_record {
  instant connector_saved_at;
  std::string tools; ///< JSON.

  static auto fields(auto& self) { return std::tie(self.connector_saved_at, self.tools); }
};

struct transcript_entry {
  std::string type;
  std::string step;
  std::string details; ///< A JSON object.

  static auto fields(auto& self) { return std::tie(self.type, self.step, self.details); }
};

/// The entries of one decision, keyed by the number of the last.
struct transcript_chunk {
  instant time;
  std::vector<transcript_entry> entries;

  static auto fields(auto& self) { return std::tie(self.time, self.entries); }
};

/// Events of one name that came before any step waited for them.
struct event_inbox {
  std::uint64_t received = 0;
  std::vector<std::uint64_t> unread;

  static auto fields(auto& self) { return std::tie(self.received, self.unread); }
};

} // namespace reeve
