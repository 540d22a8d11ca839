#include "tests/runtime/core/world.hpp"

#include "runtime/api/lists.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/api/transcripts.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/decide.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/steps/table.hpp"
#include "tests/support/commands.hpp"

#include <algorithm>

namespace reeve::test {
namespace {

constexpr std::size_t everything = 1'000'000;
constexpr std::string_view owner_key = "the owner's key";

json::array oldest_first(const list_page& page) {
  json::array items;
  for (const auto& item : page.items)
    items.push_back(stored_json(item));
  std::reverse(items.begin(), items.end());
  return items;
}

} // namespace

std::string outgoing_call::idempotency_key() const {
  return std::string{find_header(http().headers, "idempotency-key").value_or("")};
}

world::world(reads mode)
    : now(*parse_time("2027-01-04T09:00:00Z")), mode_(mode),
      node_(vault{std::string(32, 'k')}, "http://127.0.0.1:7338", step_kinds()), started_at_(now) {
  send(workspace_message{workspace, ensure_owner{"default", sha256(owner_key)}});
  owner_ = node_.workspaces()->member_with_key(owner_key);
}

response world::send(const message& sent) {
  if (halted())
    throw std::logic_error{"the node is down"};
  auto reply = commit(sent);
  while ((!mailbox_.empty() || !ends_of_turns_.empty()) && !halted()) {
    auto& source = mailbox_.empty() ? ends_of_turns_ : mailbox_;
    const auto next = std::move(source.front());
    source.pop_front();
    commit(next);
  }
  return reply;
}

void world::overwrite(const std::string& key, std::string value) {
  write_batch batch;
  batch.rows[key].value = std::move(value);
  rows.apply(batch);
  node_.learn(batch);
}

response world::commit(const message& sent) {
  const shard_lease held{shard_of(sent), epoch_, started_at_};
  const transaction::peek_function peek = [this](const std::string& key) {
    return mode_ == reads::cold ? peeked_row{} : peeked_row{true, rows.get(key)};
  };
  run_memo forgotten;
  const auto* to_run = std::get_if<run_message>(&sent);
  auto& memo = to_run != nullptr && mode_ == reads::warm ? memos_[to_run->to] : forgotten;
  for (fetched_rows fetched;;) {
    context current{
        .rows = {peek, fetched}, .now = now, .lease = held, .node = node_, .memo = memo};
    current.rows.keep_in_blobs_from(node_.least_blob_bytes());
    current.rows.read_blobs_from(rows);
    try {
      reeve::decide(current, sent);
    } catch (const missing_rows& wanted) {
      fetched.add(rows.fetch(wanted));
      continue;
    }
    for (const auto& [name, made] : current.rows.take_new_blobs())
      rows.blobs.emplace(name, made.bytes);
    const auto& batch = current.rows.batch();
    for (const auto& [key, change] : batch.rows)
      if (static_cast<shard_id>(key.front()) != held.shard)
        throw std::logic_error{"a decision wrote to another shard"};
    rows.apply(batch);
    if (decisions_left_)
      --*decisions_left_;
    for (const auto& what : current.effects)
      // The workspace cache stands for what a restart would read, so it learns even from a last
      // batch.
      if (!halted() || std::holds_alternative<effects::workspace_changed>(what))
        carry_out(what, batch);
    if (const auto& mark = envelope_of(sent).received_key; !mark.empty() && !halted())
      rows.apply({.rows = {{outbox_keys_.at(mark), {}}}});
    return current.reply;
  }
}

void world::carry_out(const effect& what, const write_batch& batch) {
  if (const auto* start = std::get_if<effects::start_call>(&what)) {
    calls.push_back({start->run, start->token, start->allowed.request(), now});
    in_flight.push_back(calls.back());
  } else if (const auto* out = std::get_if<effects::start_dispatch>(&what)) {
    dispatches.emplace_back(now, std::get<http_request>(out->allowed.request()));
    mailbox_.emplace_back(
        dispatcher_message{static_cast<shard_id>(out->key.front()),
                           dispatch_finished{out->key, http_response{dispatch_status}}});
  } else if (const auto* abort = std::get_if<effects::abort_calls>(&what)) {
    abort_calls(abort->run);
  } else if (const auto* deliver = std::get_if<effects::deliver>(&what)) {
    mailbox_.push_back(to_message(deliver->due));
  } else if (const auto* mailed = std::get_if<effects::mail>(&what)) {
    post(mailed->sent);
  } else if (const auto* resume = std::get_if<effects::resume>(&what)) {
    mailbox_.emplace_back(run_message{resume->run, resume_run{}});
  } else if (const auto* wanted = std::get_if<effects::want_turn>(&what)) {
    turns_wanted.push_back(*wanted);
    mailbox_.emplace_back(run_message{wanted->run, begin_turn{}});
    if (!keeps_turns)
      ends_of_turns_.emplace_back(run_message{wanted->run, end_turn{}});
  } else if (std::holds_alternative<effects::workspace_changed>(what)) {
    node_.learn(batch);
  }
}

void world::post(const outbox_record& sent) {
  outbox_keys_[keys::received(sent)] = keys::outbox(sent);
  if (holds_mail)
    mail.push_back(sent);
  else
    mailbox_.push_back(to_message(sent));
}

void world::deliver_from_outbox(std::size_t index) {
  const auto picked = mail.at(index);
  mail.erase(mail.begin() + static_cast<std::ptrdiff_t>(index));
  outbox_keys_[keys::received(picked)] = keys::outbox(picked);
  send(to_message(picked));
}

void world::abort_calls(const run_id& run) {
  const call_failure aborted{call_failure::kind::aborted, "the call was cut off"};
  for (const auto& open : in_flight)
    if (open.run == run)
      mailbox_.emplace_back(run_message{run, call_finished{open.token, aborted}});
  std::erase_if(in_flight, [&](const outgoing_call& open) { return open.run == run; });
}

std::optional<timer_record> world::next_timer() {
  std::optional<timer_record> nearest;
  for (shard_id shard = 0; shard < shard_count; ++shard)
    for (const auto& first : rows.scan({keys::whole_family(shard, keys::family::timer), 1}))
      if (auto due = decode<timer_record>(first.value); !nearest || due.due < nearest->due)
        nearest = std::move(due);
  return nearest;
}

void world::pass(duration span) {
  const auto until = now + span;
  for (auto due = next_timer(); due && due->due <= until && !halted(); due = next_timer()) {
    now = std::max(now, due->due);
    send(to_message(*due));
  }
  now = until;
}

void world::pass_until_call(instant until) {
  while (in_flight.empty() && now < until)
    pass(std::clamp(next_timer().value_or(timer_record{until}).due, now, until) - now);
}

void world::resume_runs(run_status status) {
  for (shard_id shard = 0; shard < shard_count; ++shard) {
    const auto prefix = keys::index::of(status).prefix(shard, workspace);
    for (const auto& listed : rows.scan({key_range::with_prefix(prefix), everything}))
      send(run_message{run_id_from_bytes(listed.key.substr(prefix.size())), resume_run{}});
  }
}

void world::crash(duration downtime, std::optional<std::size_t> decisions) {
  decisions_left_ = decisions;
  in_flight.clear();
  mailbox_.clear();
  ends_of_turns_.clear();
  memos_.clear();
  ++epoch_;
  now += downtime;
  started_at_ = now;
  mail.clear();
  for (shard_id shard = 0; shard < shard_count; ++shard)
    for (const auto& left :
         rows.scan({keys::whole_family(shard, keys::family::outbox), everything}))
      mail.push_back(decode<outbox_record>(left.value));
  while (!holds_mail && !mail.empty())
    deliver_from_outbox();
  resume_runs(run_status::pending_cancel);
  resume_runs(run_status::running);
  pass({});
}

response world::tell(const std::string& automation, automation_command command,
                     std::optional<idempotency_claim> claim) {
  return send(automation_message{
      home_of(workspace, automation), std::move(command), {owner_, std::move(claim)}});
}

response world::tell(const run_id& run, run_command command) {
  return send(run_message{run, std::move(command), {owner_}});
}

response world::tell(workspace_command command) {
  return send(workspace_message{workspace, std::move(command), {owner_}});
}

response world::tell_watcher(const std::string& automation, watcher_command command) {
  return send(watcher_message{automation_named(automation).id, std::move(command), {owner_}});
}

response world::set_up_workspace(std::string_view yaml) {
  return tell(change_settings{parsed(yaml).value.as_object()});
}

response world::save(const std::string& automation, std::string_view yaml) {
  return tell(automation, saving_automation(automation, yaml));
}

response world::save_model(const std::string& name, std::string_view yaml) {
  return tell(saving_model(name, yaml));
}

response world::save_connector(const std::string& name, std::string_view yaml) {
  return tell(saving_connector(name, yaml));
}

response world::save_subscription(const std::string& name, std::string_view yaml) {
  return tell(saving_subscription(name, yaml));
}

response world::save_secret(const std::string& name, std::string value) {
  const auto read = read_secret({json::object{{"value", std::move(value)}}}, name);
  return tell(save_resource{resource_kind::secret, to_save(name, checked_or_throw(read))});
}

response world::try_start(const std::string& automation, std::string_view body,
                          std::optional<idempotency_claim> claim) {
  return tell(automation, starting(automation, body), std::move(claim));
}

run_id world::start(const std::string& automation, std::string_view body) {
  const auto reply = try_start(automation, body);
  if (!reply.run)
    throw std::invalid_argument{reply.body};
  return *reply.run;
}

automation_record world::automation_named(const std::string& name) {
  return find_automation(rows, workspace, name).value();
}

response world::deliver(const std::string& automation, std::string_view body,
                        const header_list& headers) {
  const auto record = automation_named(automation);
  const auto version = node_.definitions().get(rows, record.id, record.version);
  const auto& hook = std::get<webhook_stimulus>(version->definition.stimulus);
  auto inspected = inspect_delivery(hook, std::nullopt, headers, json_body(body), now);
  return send(automation_message{home_of(record.id),
                                 take_delivery{record.id, std::move(inspected), json_body(body)}});
}

response world::retry(const run_id& run, std::string from_step, bool repeat_writes) {
  return send(automation_message{
      home_of(run.automation), retry_run{run, std::move(from_step), repeat_writes}, {owner_}});
}

response world::decide(const approval_id& id, decide_approval decision) {
  decision.stamp = id.stamp;
  return tell(id.run, std::move(decision));
}

void world::finish_call(call_outcome outcome, std::size_t index) {
  const auto ended = in_flight.at(index);
  in_flight.erase(in_flight.begin() + static_cast<std::ptrdiff_t>(index));
  send(run_message{ended.run, call_finished{ended.token, std::move(outcome)}});
}

void world::respond(int status, std::string body, header_list headers) {
  headers.emplace_back("content-type", "application/json");
  finish_call(
      http_response{status, std::move(headers), std::move(body), in_flight.at(0).http().url});
}

json::value world::view(const run_id& run) {
  auto shown = view_whole_run(rows, node_, find_run(rows, workspace, run).value(), {}).value();
  std::string text;
  for (const auto& part : std::move(shown).take_parts())
    text += (part.make ? part.make(rows) : part.text).read(rows);
  return stored_json(text);
}

json::array world::runs(const std::string& automation) {
  return oldest_first(
      list_runs(rows, {workspace, automation_named(automation).id}, std::nullopt, {everything}));
}

json::array world::deliveries(const std::string& automation) {
  return oldest_first(
      list_deliveries(rows, automation_named(automation), std::nullopt, now, {everything}));
}

json::array world::approvals(const run_id& run) {
  return oldest_first(list_approvals(rows, node_.workspaces()->at(workspace).settings,
                                     find_run(rows, workspace, run).value(), std::nullopt,
                                     {everything}));
}

json::array world::transcript(const run_id& run) {
  json::array entries;
  for (const auto& entry :
       read_transcript(rows, find_run(rows, workspace, run).value(), 0, everything))
    entries.push_back(stored_json(rows, entry.view));
  return entries;
}

json::value world::usage() {
  const instant today = std::chrono::floor<std::chrono::days>(now);
  return stored_json(tell(show_usage{today - std::chrono::days{90}, today}).body);
}

std::size_t world::count_rows(keys::family which) {
  std::size_t count = 0;
  for (shard_id shard = 0; shard < shard_count; ++shard)
    count += rows.scan({keys::whole_family(shard, which), everything}).size();
  return count;
}

std::vector<approval_id> world::pending_approvals(const run_id& run) {
  const auto pending =
      list_approvals(rows, node_.workspaces()->at(workspace).settings,
                     list_scope{workspace, run.owner()}, approval_status::pending, {everything});
  std::vector<approval_id> ids;
  for (const auto& text : column(oldest_first(pending), "/id"))
    if (const auto id = parse_approval_id(text).value(); id.run == run)
      ids.push_back(id);
  return ids;
}

std::string world::shown(const run_id& run, std::string_view pointer) {
  return text_at(view(run), pointer);
}

std::string text_at(const json::value& value, std::string_view pointer) {
  return to_display(value.at_pointer(pointer));
}

texts column(const json::array& items, std::string_view pointer) {
  texts values;
  for (const auto& item : items)
    values.push_back(text_at(item, pointer));
  return values;
}

} // namespace reeve::test
