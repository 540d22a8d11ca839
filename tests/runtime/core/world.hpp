#pragma once

#include "runtime/kernel/context.hpp"
#include "tests/support/memory_rows.hpp"

#include <deque>

namespace reeve::test {

using texts = std::vector<std::string>;

struct outgoing_call {
  run_id run;
  std::uint64_t token = 0;
  call request;
  instant time;

  [[nodiscard]] const http_request& http() const { return std::get<http_request>(request); }
  [[nodiscard]] std::string idempotency_key() const;
};

/// With `cold`, nothing is in memory: every read restarts its decision.
enum class reads { warm, cold };

/// One node with one workspace, on a virtual clock. Misuse, such as bad YAML, throws.
class world {
public:
  explicit world(reads mode = reads::warm);

  const workspace_id workspace = first_workspace_named("default");
  memory_rows rows;
  instant now; ///< Starts on Monday 2027-01-04 at 09:00 UTC. Assigning to it steps the clock.
  std::deque<outgoing_call> in_flight;                      ///< Oldest first.
  std::vector<outgoing_call> calls;                         ///< Every call that ever left.
  std::vector<std::pair<instant, http_request>> dispatches; ///< Every attempt at an outgoing event.
  int dispatch_status = 200; ///< What their receiver returns, at once.

  /// If set, outbox messages wait in `mail` until `deliver_from_outbox` picks them.
  bool holds_mail = false;
  std::deque<outbox_record> mail;

  /// If set, a suspect's turn lasts until the test ends it. Otherwise it ends once the node rests.
  bool keeps_turns = false;
  std::vector<effects::want_turn> turns_wanted; ///< Each is given at once, without its rest.

  /// Decides the message and all that follows from it, and gives its reply.
  response send(const message& sent);
  void deliver_from_outbox(std::size_t index = 0);
  /// Moves the clock on, firing each timer at its time.
  void pass(duration span);
  /// The same up to `until`, but it stops as soon as a call is in flight.
  void pass_until_call(instant until);
  /// Kills the node after that many more decisions: the last is durable, but has no effects.
  void halt_after(std::size_t decisions) { decisions_left_ = decisions; }
  [[nodiscard]] bool halted() const { return decisions_left_ == std::size_t{0}; }
  /// Forgets all that is not stored, and starts again after `downtime`. `decisions` is as for
  /// `halt_after`, from that start.
  void crash(duration downtime = {}, std::optional<std::size_t> decisions = {});

  /// Replaces a row of the workspace without any check.
  void overwrite(const std::string& key, std::string value);

  /// All speak as the workspace's owner.
  response tell(const std::string& automation, automation_command command,
                std::optional<idempotency_claim> claim = {});
  response tell(const run_id& run, run_command command);
  response tell(workspace_command command);
  response tell_watcher(const std::string& automation, watcher_command command);
  response set_up_workspace(std::string_view yaml);

  response save(const std::string& automation, std::string_view yaml);
  response save_model(const std::string& name, std::string_view yaml);
  response save_connector(const std::string& name, std::string_view yaml);
  response save_subscription(const std::string& name, std::string_view yaml);
  response save_secret(const std::string& name, std::string value);
  response try_start(const std::string& automation, std::string_view body = "{}",
                     std::optional<idempotency_claim> claim = {});
  run_id start(const std::string& automation, std::string_view body = "{}");
  response deliver(const std::string& automation, std::string_view body,
                   const header_list& headers = {});
  response retry(const run_id& run, std::string from_step = {}, bool repeat_writes = false);
  response decide(const approval_id& id, decide_approval decision);
  response approve(const approval_id& id) { return decide(id, {.approve = true}); }
  response reject(const approval_id& id) { return decide(id, {.approve = false}); }

  /// Ends a call in flight: the oldest, unless `index` names another.
  void finish_call(call_outcome outcome, std::size_t index = 0);
  void respond(int status, std::string body = "{}", header_list headers = {});

  /// As the API shows them, but lists are oldest first.
  json::value view(const run_id& run);
  json::array runs(const std::string& automation);
  json::array deliveries(const std::string& automation);
  json::array approvals(const run_id& run);
  json::array transcript(const run_id& run);
  automation_record automation_named(const std::string& name);
  json::value usage();
  /// How many rows of that family there are, in all shards.
  std::size_t count_rows(keys::family which);
  std::vector<approval_id> pending_approvals(const run_id& run);
  /// One value of a run's view, such as `/steps/0/status`, as text.
  std::string shown(const run_id& run, std::string_view pointer);
  std::string status(const run_id& run) { return shown(run, "/status"); }

private:
  response commit(const message& sent);
  void carry_out(const effect& what, const write_batch& batch);
  void abort_calls(const run_id& run);
  void post(const outbox_record& sent);
  void resume_runs(run_status status);
  std::optional<timer_record> next_timer();

  std::map<std::string, std::string> outbox_keys_; ///< By the key of the mark of arrival.

  reads mode_;
  node_context node_;
  std::shared_ptr<const member_record> owner_;
  std::uint64_t epoch_ = 1;
  instant started_at_;
  std::optional<std::size_t> decisions_left_;
  std::deque<message> mailbox_;
  std::deque<message> ends_of_turns_;
  std::map<run_id, run_memo> memos_;
};

/// The value at a JSON pointer, as text; and the same for each item of a list.
std::string text_at(const json::value& value, std::string_view pointer);
texts column(const json::array& items, std::string_view pointer);

} // namespace reeve::test
