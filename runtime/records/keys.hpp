#pragma once

#include "runtime/records/outbox.hpp"
#include "runtime/records/step.hpp"
#include "runtime/records/timer.hpp"
#include "runtime/records/workspace.hpp"

/// Every stored key: shard, family, owner, the rest. docs/storage.md lists them.
namespace reeve::keys {

/// The top two bits are the `lifetime`.
enum class family : std::uint8_t {
  workspace = 0x01,
  member = 0x02,
  api_key = 0x03,
  resource = 0x04,
  home = 0x05,
  automation_name = 0x06,
  automation = 0x07,
  version = 0x08,
  run = 0x09,
  run_part = 0x0a,
  lasting_index = 0x0b,
  audit = 0x0c,
  usage = 0x0d,
  trust = 0x0e,
  listener = 0x0f,
  thread = 0x10,
  thread_entry = 0x11,
  check = 0x12,
  notebook = 0x13,
  filling = 0x14,
  file_holder = 0x15,
  thread_key = 0x17,

  timer = 0x41,
  activity = 0x42,
  concurrency_group = 0x43,
  queue = 0x44,
  burst = 0x45,
  passing_index = 0x46,
  outbox = 0x47,
  counter = 0x48,
  reservation = 0x49,
  seats = 0x4a,
  watcher = 0x4b,
  receiver_load = 0x4c,
  budget_queue = 0x4d,
  poll = 0x50,

  idempotency = 0x81,
  seen = 0x82,
  delivery = 0x83,
  delivery_body = 0x84,
  received = 0x85,
  dispatch = 0x86,
  state = 0x87,
  once_key = 0x88,
  upload = 0x89,
  poll_item = 0x8c,
};

/// Where the rest begins, after shard, family and an 8-byte owner.
inline constexpr std::size_t rest_offset = 10;

family family_of(std::string_view key);
key_range whole_family(shard_id shard, family which);
key_range rows_of(automation_id owner, family which);

/// The key of the one row that marks a restore or a migration as under way.
std::string filling();

std::string workspace(workspace_id id);
std::string member(workspace_id id, std::uint64_t number);
std::string api_key(workspace_id id, std::uint64_t number);
std::string resource(workspace_id id, resource_kind kind, std::string_view name);
workspace_id workspace_in(std::string_view key);
std::string seats(workspace_id id);
/// Begins the workspace's rows of that family in one shard.
std::string spread(shard_id shard, family which, workspace_id id);
/// Begins the rows of the automations in one shard that listen to a connector.
std::string listeners(shard_id shard, workspace_id id, std::string_view connector);

std::string day_counter(workspace_id id, instant time, std::string_view automation);
std::string month_counter(workspace_id id, instant time);
std::string total_counter(workspace_id id);
std::string reservation(workspace_id id, const run_id& run, std::uint64_t number);
/// `automation` is none for the workspace's own queue.
std::string budget_queue(workspace_id id, const std::optional<std::string>& automation);
std::string budget_request(const std::string& queue_key, std::uint64_t number);
/// Tells the key of a queued budget request from that of its queue.
bool is_budget_request(std::string_view key);
/// Begins the rows of that day.
std::string usage(workspace_id id, instant time);
std::string usage(workspace_id id, instant time, std::string_view automation,
                  std::string_view model);

/// In the shard of the message's sender, and of its receiver.
std::string outbox(const outbox_record& sent);
std::string received(const outbox_record& sent);

std::string home(home_id id);
std::string automation_name(workspace_id id, std::string_view name);
std::string automation(automation_id id);
std::string version(automation_id id, std::uint64_t number);
std::string activity(automation_id id);
std::string trust(automation_id id);
std::string concurrency_group(automation_id id, std::string_view name);
std::string queue_place(automation_id id, std::string_view name, std::uint64_t number);
std::string burst(automation_id id, std::string_view topic);
std::string burst_payload(automation_id id, std::string_view topic);
std::string burst_payload(automation_id id, std::string_view topic, std::uint64_t number);
/// What stands in a row's key for a user's key of `state` or `once_by`.
std::string digest_of_key(std::string_view key);
std::string state(automation_id id, std::string_view digest);
/// Begins the keys of all the automation's steps.
std::string once_keys(automation_id id);
std::string once_key(automation_id id, std::string_view step, std::string_view digest);
/// Holds how many restores the automation had had when the step last did all its items.
std::string once_restores(automation_id id, std::string_view step);
std::string seen(automation_id id, std::string_view digest);
std::string delivery(const delivery_id& id);
std::string delivery_body(const delivery_id& id);
std::string idempotency(shard_id shard, std::string_view digest);
std::string poll(automation_id id);
std::string poll_id(automation_id id, std::string_view digest);
std::string poll_sample(automation_id id);
/// An item that a poll has found, until it has its run.
std::string polled_item(const run_id& poll, std::uint64_t number);

std::string thread(const thread_id& id);
std::string thread_entry(const thread_id& id, std::uint64_t number);
/// `name` has `group_name_bytes`.
std::string thread_key(automation_id id, std::string_view name);
/// Says that the run answers a message of the visitor whose thread has that name.
std::string chat_run(const run_id& run, std::string_view name);
std::string watcher(automation_id id);
std::string notebook(automation_id id);
std::string check(const run_id& id);
/// Stands for a connector's name in `listeners`, for the watchers that listen in chat.
inline constexpr std::string_view chat_listeners = "@";

/// A subscription, or a Slack connector that replies go through.
struct receiver {
  workspace_id workspace{};
  resource_kind kind = resource_kind::subscription;
  std::string name;

  /// Begins its rows of that family. A dispatch's key goes on with its id.
  [[nodiscard]] std::string prefix(shard_id shard, family which) const;
  static receiver of(std::string_view dispatch_key);
};
/// A stamp, and eight bytes of a hash of the body.
inline constexpr std::size_t dispatch_id_bytes = 16;

std::string timer(const timer_record& due);
/// Sorts before every timer of the shard that is due at `time` or later.
std::string timers_from(shard_id shard, instant time);

enum class run_part : char {
  polled = 'P', ///< What a poll has found, and its new items.
  reply = 'R',
  approval = 'a',
  conversation = 'c',
  dry_state = 'd', ///< What a dry run would have made of its automation's state.
  event = 'e',
  event_inbox = 'f',
  lineage = 'g',
  hidden = 'h', ///< Values that the run hides from people and models, sealed.
  piece = 'i',  ///< A page of an `http` step, some items of an `each`, or an agent's write.
  item_result = 'j',
  item_notes = 'k',
  listing = 'l', ///< An MCP server's tools, or an automation as one, as this run found them.
  offers = 'o',  ///< The tools of one conversation.
  message = 'm', ///< The message that a reply run answers.
  file = 'n',
  payload = 'p',
  picked_call = 'q',
  retried_as = 'r',
  step = 's',
  transcript = 't',
  left_out = 'u',  ///< The items that an `each` left out.
  variables = 'v', ///< As they were when an `each` was approved.
  warnings = 'w',
  exchange = 'x',
  own_key = 'y', ///< The address of the write that used an `idempotency_key`.
  script_results = 'z',
};

std::string run(const run_id& id);
/// Begins every part of the run.
std::string parts(const run_id& id);
std::string part(const run_id& id, run_part which, std::string_view name = {});
std::string part(const run_id& id, run_part which, std::string_view name, std::uint64_t number);
std::string approval(const approval_id& id);

/// Begins the rows that say which of the shard's runs hold the file.
std::string file_holders(shard_id shard, std::string_view file);
std::string file_holder(std::string_view file, const run_id& run);
std::string upload(workspace_id id, std::uint64_t member, std::string_view file);

/// A list of one shard's ids in time order: each is a row whose key is the prefix and the id.
struct index {
  enum class subject : char { approval = 'a', automation = 'm', run = 'r', thread = 't' };

  subject lists = subject::run;
  std::optional<std::uint8_t> status;
  bool passing = false; ///< Rows stay only briefly in a list of this status.

  static index of(run_status status);
  static index of(approval_status status);
  static index of_threads(bool by_automations) { return {subject::thread, by_automations}; }
  static index of_enabled_automations() { return {subject::automation, 0}; }

  /// Begins the rows of every workspace's list.
  [[nodiscard]] std::string prefix(shard_id shard) const;
  [[nodiscard]] std::string prefix(shard_id shard, workspace_id within) const;
  [[nodiscard]] std::string prefix(automation_id within) const;
};

} // namespace reeve::keys
