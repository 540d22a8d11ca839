#pragma once

#include "runtime/base/work.hpp"
#include "runtime/kernel/messages.hpp"
#include "runtime/kernel/node.hpp"
#include "runtime/kernel/shared_rows.hpp"
#include "runtime/policy/fair_queue.hpp"
#include "runtime/policy/guarded_value.hpp"
#include "runtime/policy/permit.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/transaction.hpp"

namespace reeve {

namespace effects {

struct start_call {
  run_id run;
  std::uint64_t token = 0;
  permit allowed;
  ticket_ptr ticket;
  /// If set, the model's text goes to whoever follows the run, as that of `step`.
  std::shared_ptr<const masker> secrets;
  std::string step;
  /// If set, the reply waits until the run has a turn, which lasts this long.
  std::optional<duration> turn_for_reply;
};
/// Its outcome goes to the shard's event dispatcher.
struct start_dispatch {
  std::string key;
  permit allowed;
  ticket_ptr ticket;
};
/// The run is resumed once there is room for such a call.
struct wait_in_line {
  run_id run;
  work_owner owner;
  call_needs needs;
};
/// It changes nothing, so unlike the others it does not wait until the batch is durable.
struct evaluate {
  run_id run;
  work_owner owner;
  std::shared_ptr<script_job> job;
  std::shared_ptr<const evaluation_plan> plan;
  ticket_ptr ticket; ///< Only a large job has one.
};
/// Also ends the run's evaluations.
struct abort_calls {
  run_id run;
};
/// A timer row was written. This is only a hint; the stored row decides whether it fires.
struct timer_set {
  instant due;
};
struct deliver {
  timer_record due;
};
/// Sends an outbox message. Its row is erased once the receiver has committed it.
struct mail {
  outbox_record sent;
};
struct discard_directory {
  run_id owner;
};
/// The run has more to do than one decision should.
struct resume {
  run_id run;
  /// If set, the run goes on only once the disk has room for a step that stores this much.
  std::optional<std::uint64_t> room_wanted;
};
/// The run is suspected of crashing nodes, and has a step to take.
struct want_turn {
  run_id run;
  duration rest{}; ///< Until it joins the queue.
  duration length{};
};
struct give_up_turn {
  run_id run;
};
struct run_changed {
  run_id run;
  bool is_still_running = false;
};
/// The batch holds rows that the node's workspace cache keeps.
struct workspace_changed {};

} // namespace effects

/// Happens only once the decision's batch is durable.
using effect =
    std::variant<effects::start_call, effects::start_dispatch, effects::abort_calls,
                 effects::timer_set, effects::deliver, effects::mail, effects::discard_directory,
                 effects::resume, effects::wait_in_line, effects::want_turn, effects::give_up_turn,
                 effects::run_changed, effects::workspace_changed, effects::evaluate>;

/// This node's hold on a shard.
struct shard_lease {
  shard_id shard = 0;
  std::uint64_t epoch = 0;
  instant since;
  bool draining = false; ///< The node is about to stop or in safe mode, so runs start nothing new.
};

/// The messages of the conversation that a run last loaded, by number, as earlier decisions stored
/// them.
struct kept_messages {
  std::string first_key;
  std::map<std::uint32_t, chat_message> messages;
};

/// What templates see as `steps.ID`.
struct step_values {
  guarded_value fields; ///< Its `output` is null, so that a large one need not be copied.
  shared_value output;
  shared_value masked_output; ///< Null if nothing in it is hidden.
  bool is_withheld = false;   ///< As in `guarded_value`, of the output.
  bool is_agent = false;
  bool is_large = false;
};

/// Parsed copies of rows, which an actor keeps between decisions. Only messages ever change.
struct run_memo {
  payload_value stimulus;
  payload_value trigger;
  /// Both are null if the payload hides nothing.
  payload_value masked_stimulus;
  payload_value masked_trigger;
  bool payload_is_withheld = false; ///< As in `guarded_value`.
  std::map<std::string, step_values, std::less<>> finished_steps;
  kept_messages conversation;
  /// By `planned_group::key`. If they are lost, the scripts are evaluated again.
  std::map<std::string, evaluated_group, std::less<>> evaluated;
  std::shared_ptr<const std::vector<guardrail>> callers_guardrails;
  std::shared_ptr<masker> hidden; ///< The values in the run's first `hidden_rows` such rows.
  std::uint32_t hidden_rows = 0;
  /// About how much memory all this has taken, without the large values.
  std::size_t bytes = 0;
  bool has_large_payload = false;
  bool has_large_outputs = false;

  /// Between decisions only the node's `value_cache` holds what was read from blobs.
  void drop_large_values();
};

/// Says in which step a decision met its limit.
struct step_over_limit : resource_limit {
  step_over_limit(const resource_limit& limit, std::string step, bool in_result)
      : resource_limit(limit), address(std::move(step)), is_in_result(in_result) {}

  std::string address; ///< Empty if no step had begun.
  bool is_in_result;   ///< It was taking in the result of its call.
};

/// Says that an earlier attempt at a decision found no room on the disk.
struct disk_shortage {
  std::uint64_t bytes = 0;
  bool is_of_result = false; ///< It began no step, so the result of a call is what did not fit.
};

/// Everything that goes into one decision, and everything that comes out of it. A decision touches
/// nothing else, so it can be dropped half way and run again.
struct context {
  transaction rows;
  instant now;
  shard_lease lease;
  node_context& node;
  run_memo& memo;
  std::shared_ptr<const workspace_cache> workspaces = node.workspaces();
  std::shared_ptr<const member_record> caller;
  std::uint32_t depth = 0; ///< Of the caller's request, as in `message_envelope`.

  /// Set if the decision is made again after that was thrown. The step then fails, and does no
  /// work.
  std::optional<step_over_limit> over_limit;
  /// If set, runs begin no step in this decision.
  std::optional<disk_shortage> shortage;

  /// Room for one call, if the run has waited for it. The message holds it too, so it outlasts a
  /// decision that is made again.
  ticket_ptr granted;

  work_owner owner; ///< Set as soon as it is known, in case the decision proves heavy.
  shared_rows shared;
  std::vector<effect> effects;
  response reply;

  void set_timer(const timer_message auto& timer) { put_timer(timer.to_record(now)); }
  void cancel_timer(const timer_message auto& timer) { rows.erase(timer_key(timer)); }
  [[nodiscard]] std::string timer_key(const timer_message auto& timer) const {
    return keys::timer(timer.to_record(now));
  }
  void send(const outbox_message auto& sent) { put_in_outbox(sent.to_record()); }
  void put_timer(timer_record row);
  void put_in_outbox(outbox_record row);

  /// Records what the caller did. `details` is a JSON object.
  void audit(workspace_id workspace, std::string action, std::string subject,
             std::string details = {});

  void respond(response_code code, std::string body);
  void refuse(response_code code, std::string reason, diagnostics errors = {});
};

} // namespace reeve
