#pragma once

#include "runtime/kernel/evaluations.hpp"
#include "runtime/kernel/outbox.hpp"
#include "runtime/kernel/timers.hpp"
#include "runtime/model/automation.hpp"
#include "runtime/model/call.hpp"
#include "runtime/policy/call_pools.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/records/workspace.hpp"
#include "runtime/webhook/inspect.hpp"

#include "runtime/base/response_code.hpp"
#include "runtime/model/diagnostic.hpp"
#include <functional>
#include <memory>

/// Everything that can be said to an actor. Each message leads to one decision. An actor has a
/// handler for every alternative of its variant and no fallback, so a forgotten one does not
/// compile.
namespace reeve {

/// What a decision says to whoever sent its message.
struct response {
  response_code code = response_code::ok;
  std::string body; ///< JSON, or for a refusal its reason.
  diagnostics errors;
  std::uint64_t version = 0; ///< The `ETag` of the definition or settings in the body, or zero.
  std::optional<run_id> run; ///< The run in the body, if there is one.
  run_status run_state = run_status::queued;

  [[nodiscard]] bool refused() const { return is_error(code); }
};

using payload_value = std::shared_ptr<const json::value>;

/// A payload as it came, and as it reads.
struct payload {
  payload_record stored;
  payload_value value;
};

/// What the `key` of `concurrency`, `debounce` or `thread` gave: a name, or why there is none.
struct group_key {
  std::string name;
  std::string fault;
};

/// A large payload whose blobs are stored, with all that a decision would have read from it.
struct prepared_payload {
  /// What it was prepared for. If either has changed, the decision reads the payload after all.
  std::uint32_t version = 0;
  std::uint64_t resources_tag = 0;
  payload_record stored; ///< Sealed, if it holds a secret.
  trigger_facts trigger;
  std::string title;
  group_key debounce;
  group_key concurrency;
  std::vector<std::string> credentials; ///< Those in it, which its run must go on hiding.
  std::uint32_t event_depth = 0;        ///< As from `depth_of_event`.
  group_key thread;
};

/// What a PUT says beside the definition.
struct save_request {
  std::string name;
  json::value resolved;
  credential_texts credentials; ///< Each is new, or `hidden_credential` to keep the stored one.
  std::map<std::string, std::string> credential_paths;
  /// Whose rights the definition needs. If someone with those rights saves it, that makes a new
  /// version even if nothing changed.
  enum class authority { anyone, admin, server_operator } rests_on = authority::anyone;
  diagnostics warnings;
  std::string if_match;
  bool dry_run = false;
  bool only_creates = false; ///< `If-None-Match: *`
  diagnostics needs_admin;   ///< What fails, or has no effect, on a version that is no admin's.
  /// If it brings back an earlier version of an automation: whose, and which.
  std::optional<std::pair<automation_id, std::uint32_t>> restores;
  std::vector<code_line> code_lines;
};

// To automations.

struct save_automation {
  save_request save;
  std::shared_ptr<const automation_definition> definition;
  std::string entropy;   ///< For two tokens.
  bool has_seat = false; ///< The workspace has room for it among its enabled automations.
};
struct delete_automation {
  std::string name;
  std::string if_match;
};
struct show_automation {
  std::string name;
};
struct set_paused {
  std::string name;
  bool paused = false;
  bool has_seat = false;
};
struct show_trust {
  std::string name;
};
struct show_webhook {
  std::string name;
  std::string entropy;   ///< If not empty, first replaces the two tokens.
  bool for_page = false; ///< It asks for the address of a form or a chat.
};
struct start_run {
  std::string name;
  payload data; ///< Beside `prepared` it has no value, and is stored as that is.
  bool dry_run = false;
  std::shared_ptr<const prepared_payload> prepared; ///< With the defaults of `inputs` filled in.
};
struct retry_run {
  run_id run;
  std::string from_step;
  bool repeat_writes = false;
  bool only_first_retry = false;
  bool dry_run = false;
};
struct take_delivery {
  automation_id automation{};
  inspected_delivery inspected;
  raw_body body;
  /// Takes the place of `body`, and of the payload in `inspected`.
  std::shared_ptr<const prepared_payload> prepared;
  /// As in `run_record`. If it is set, the response names the run whose reply the sender gets.
  std::optional<instant> reply_wanted_by;
};
/// A call at `/mcp/NAME`. The response names its run, and is `accepted` if that is a new one.
struct take_tool_call {
  automation_id automation{};
  std::string tool; ///< As it is written in `tools`.
  json::object arguments;
  bool is_read = false;
  std::optional<run_id> repeats; ///< An equal call's run, if the agent wants it made once more.
  instant reply_wanted_by;
};
struct replay_delivery {
  delivery_id delivery;
  bool dry_run = false;
};

struct poll_now {
  std::string name;
};

/// Sets a key of the automation's state, or without a value deletes it.
struct change_state {
  std::string name;
  std::string key;
  std::optional<json::value> value;
  std::optional<duration> ttl;
  std::vector<stored_file> files; ///< Those in the value.
};
struct free_once_key {
  std::string name;
  std::string step;
  std::string key; ///< Or the `id` that the list shows for it.
};

/// Makes a person's thread, with a nameless automation that owns it.
struct start_thread {
  std::string title;
  json::value resolved; ///< That automation's definition.
  bool shared = false;
  std::string text; ///< A first message, or empty.
  diagnostics warnings;
};
struct message_thread {
  thread_id thread;
  std::string text;
};
/// What is absent stays as it is.
struct change_thread {
  thread_id thread;
  std::optional<std::string> title;
  std::optional<bool> shared;
  std::optional<bool> archived;
};
struct delete_thread {
  thread_id thread;
};

using automation_command =
    std::variant<save_automation, delete_automation, show_automation, set_paused, show_trust,
                 show_webhook, start_run, retry_run, take_delivery, replay_delivery, start_thread,
                 message_thread, change_thread, delete_thread, tick, burst_ended, run_reported,
                 trust_reported, drain_group, sweep_expired_runs, sweep_deleted, check_decided,
                 clock_set_back, clock_read, enter_thread, leave_thread, link_pull_request,
                 archive_thread, post_to_thread, start_child, change_state, free_once_key, poll_now,
                 take_tool_call>;

// To watchers. Unless it is busy, the response to the first two names the check as its `run`.

struct check_now {};
struct message_watcher {
  std::string text;
  std::optional<chat_origin> origin;
};
struct forget_note {
  std::uint64_t number = 0;
};

using watcher_command =
    std::variant<check_now, message_watcher, forget_note, check_due, automation_changed,
                 check_reported, check_carried_out, check_expired>;

// To a shard's event dispatcher.

struct say_in_slack {
  workspace_id workspace{};
  std::string connector;
  std::string method;
  json::object arguments;
};
struct dispatch_finished {
  std::string key;
  call_outcome outcome;
};

using dispatcher_command = std::variant<say_in_slack, dispatch_finished, dispatch_due>;

// To runs.

/// Go on with whatever is ready, and deal with calls that a crash cut off.
struct resume_run {};
struct cancel_run {};
struct decide_approval {
  instant stamp;
  bool approve = false;
  bool skip = false;
  std::string comment;
  bool stop = false;  ///< A rejected tool call ends the run, and does not go back to the agent.
  json::object edits; ///< Values by their paths.
  std::vector<std::uint32_t> drop;
  std::optional<json::object> inputs;
  std::optional<std::uint32_t> revision; ///< That the person was shown.
  std::vector<stored_file> files;        ///< Those in the edits and the inputs.
};
struct feed_event {
  std::string name;
  json::value data;
  /// A large event comes as this in place of `data`, so that it waits as bytes.
  std::optional<stored_body> unread;
  std::vector<stored_file> files; ///< Those in the data.
};
struct call_finished {
  std::uint64_t token = 0;
  call_outcome outcome;
  bool was_cut = false; ///< It failed only because its node was stopping, or had lost the shard.
};
struct scripts_finished {
  std::shared_ptr<const evaluation_plan> plan;
  script_results results; ///< Null if the job was aborted.
};
/// Fails a run whose decisions keep throwing.
struct abandon_run {
  std::string reason;
  error_cause cause = error_cause::step_error;
};
/// The run may work alone, after crashes. It refuses if it has no need to.
struct begin_turn {
  bool is_for_reply = false; ///< The reply to one of its calls follows.
};
struct end_turn {};
/// Its request to a ledger or a thread has not been taken, so the reply may be long in coming.
struct kept_waiting {};

using run_command =
    std::variant<resume_run, cancel_run, decide_approval, feed_event, call_finished, abandon_run,
                 begin_turn, end_turn, kept_waiting, wake_run, admit_run, supersede_run,
                 budget_granted, budget_refused, budget_queued, reserve_again, thread_entered,
                 thread_busy, thread_refused, scripts_finished, child_reported, money_lent,
                 stop_child>;

// To workspaces.

/// Makes the workspace and its owner if there are none, and makes this their first key.
struct ensure_owner {
  std::string workspace_name;
  std::string key_hash;
};
struct create_workspace {
  std::string name;
  json::object settings;
  std::string owner_name;
  std::string owner_email;
  std::string entropy; ///< For the owner's key.
};
/// Each key of `changes` replaces a setting, and null resets it. Without any, it only shows them.
struct change_settings {
  json::object changes;
  std::string if_match;
};
struct show_usage {
  instant first_day;
  instant last_day;
  std::string automation; ///< Empty for all.
};
/// A new member if `number` is zero. What is absent stays as it is.
struct save_member {
  std::uint64_t number = 0;
  std::optional<std::string> name;
  std::optional<std::string> email;
  std::optional<member_role> role;
  std::optional<bool> commit_credit;
  std::optional<std::string> slack_user_id;
  std::string entropy; ///< For a new member's key.
};
struct remove_member {
  std::uint64_t number = 0;
};
struct make_key {
  std::uint64_t member = 0;
  std::string name;
  std::string entropy;
};
struct revoke_key {
  std::uint64_t number = 0;
};
/// Asks for room for one more enabled automation, or gives up the claim to it.
struct claim_seat {
  home_id home{};
  bool release = false;
};
struct save_resource {
  resource_kind kind = resource_kind::model;
  save_request save;
};
struct delete_resource {
  resource_kind kind = resource_kind::model;
  std::string name;
  std::string if_match;
};
/// Puts a change that was made outside the store in the audit log, and then responds.
struct note_change {
  std::string action;
  std::string subject;
  response given;
};
/// Keeps a file for a day, so that a run can be given it.
struct keep_upload {
  stored_file file;
};
/// Stores the response to a request that belongs to no one actor. Without a response it only claims
/// the key, and replies with `pending` unless a response is already stored.
struct remember_response {
  std::optional<response> given;
};

using workspace_command =
    std::variant<ensure_owner, create_workspace, change_settings, show_usage, save_member,
                 remove_member, make_key, revoke_key, claim_seat, save_resource, delete_resource,
                 note_change, remember_response, credit_used_up, keep_upload>;

// To ledgers.

using ledger_command = std::variant<reserve_budget, withdraw_budget_request, settle_budget,
                                    daily_cap_changed, review_budget_queue>;

/// An `Idempotency-Key`.
struct idempotency_claim {
  std::string digest; ///< Of member, path and key.
  std::string request_hash;
};

struct message_envelope {
  std::shared_ptr<const member_record> caller; ///< Null if Reeve itself sent the message.
  std::optional<idempotency_claim> claim;
  /// If set, runs exactly once, on any thread, after the writes that the response depends on are
  /// durable. It must not block.
  std::function<void(response)> reply;
  std::uint32_t depth = 0;  ///< As in `trigger_facts`, if a step of some run made the request.
  std::string timer_key;    ///< Of a timer's row, which its decision erases.
  std::string received_key; ///< Of the row by which a decision marks an outbox message as received.
  /// The room of the call that has finished, or that which a resumed run has waited for.
  ticket_ptr ticket;
  std::shared_ptr<const void> counted; ///< Makes it a part of its node's load while it exists.

  [[nodiscard]] bool is_durable() const { return !timer_key.empty() || !received_key.empty(); }
};

template <class Address, class Command>
struct addressed {
  Address to{};
  Command command;
  message_envelope envelope;
};

using automation_message = addressed<home_id, automation_command>;
using run_message = addressed<run_id, run_command>;
using workspace_message = addressed<workspace_id, workspace_command>;
using watcher_message = addressed<automation_id, watcher_command>;
using dispatcher_message = addressed<shard_id, dispatcher_command>;
using ledger_message = addressed<ledger_id, ledger_command>;
using message = std::variant<automation_message, run_message, workspace_message, watcher_message,
                             dispatcher_message, ledger_message>;

shard_id shard_of(const message& sent);
message_envelope& envelope_of(message& sent);
const message_envelope& envelope_of(const message& sent);
/// The message that a stored row stands for. Both throw `unreadable_row`.
message to_message(timer_record row);
message to_message(const outbox_record& row);

} // namespace reeve
