// stored_format.txt freezes what is on users' disks. A line there may change only when its record
// gains a field at the end, and the old bytes must then still be read.

#include "runtime/base/digest.hpp"
#include "runtime/calls/call.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/thread.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/rows/codec.hpp"

#include <catch2/catch.hpp>

#include <fstream>

using namespace reeve;

namespace {

std::map<std::string, std::string> read_frozen() {
  std::ifstream file{REEVE_SOURCE_DIR "/tests/runtime/rows/stored_format.txt"};
  std::map<std::string, std::string> lines;
  for (std::string name, hex; file >> name >> hex;)
    lines[name] = hex;
  return lines;
}

void check_bytes(const std::string& name, const std::string& bytes) {
  static auto frozen = read_frozen();
  INFO("frozen: " << name << ' ' << to_hex(bytes));
  CHECK(to_hex(bytes) == frozen[name]);
}

template <class Record>
void check_row(const std::string& name, const Record& record) {
  const auto bytes = encode(record);
  check_bytes(name, bytes);
  CHECK(encode(decode<Record>(bytes)) == bytes);
}

/// For enums without names: each value keeps its place in this list.
template <class Enum>
void check_order(std::initializer_list<Enum> values) {
  int place = 0;
  for (const auto value : values)
    CHECK(static_cast<int>(value) == place++);
}

/// New values may follow.
template <class Enum>
void check_names(const std::string& frozen) {
  std::string joined;
  for (const auto name : names<Enum>)
    joined.append(name).append(" ");
  CHECK_THAT(joined, Catch::StartsWith(frozen + " "));
}

instant at(std::int64_t microseconds) {
  return instant{duration{microseconds}};
}

// Fields are named and differ from their neighbours, so that a change of order shows.
constexpr auto workspace = workspace_id{0x0a0b0c0d00000001};
constexpr auto automation = automation_id{0x0102034500000002};
const run_id run{.stamp = at(0x1122), .automation = automation};
const trigger_facts trigger{.type = trigger_type::webhook,
                            .time = at(1),
                            .event = "e",
                            .sender_id = "s",
                            .is_second_hand = true};
const thread_id thread{.stamp = at(0x5566), .automation = automation};
const lane_ticket ticket{.lane = "l", .number = 2};
const run_error error{.cause = error_cause::timeout, .message = "m", .step = "s"};
const approval_decision decision{
    .status = approval_status::rejected, .decided_by = "d", .decided_at = at(1), .comment = "c"};
const notice timer{.due = at(0x3344),
                   .kind = notice_kind::run_reported,
                   .subject = run,
                   .topic = "t",
                   .report = run_report{.status = run_status::failed,
                                        .new_cost = 1,
                                        .ticket = ticket,
                                        .rehearsal = true},
                   .trust = trust_report{.what = trust_report::event::blocked,
                                         .harm = action_class::payment,
                                         .version = 3},
                   .act = act_report{.run = run, .reason = "r"}};
const usage_record used{.cost = 1, .calls = 2, .input_tokens = 3, .output_tokens = 4};
const letter bill{.kind = letter_kind::settle,
                  .workspace = workspace,
                  .run = run,
                  .number = 2,
                  .automation = "a",
                  .least = 3,
                  .amount = 4,
                  .daily_cap = 5,
                  .model = "m",
                  .used = used,
                  .refusal = error,
                  .thread = thread,
                  .text = "t",
                  .entry = 6,
                  .has_directory = true};

} // namespace

TEST_CASE("a workspace's records keep their bytes") {
  const member_record who{.workspace = workspace,
                          .number = 1,
                          .name = "n",
                          .email = "e",
                          .role = member_role::admin,
                          .is_operator = true,
                          .created_at = at(2),
                          .commit_credit = false,
                          .slack_user_id = "s"};
  const saved_definition saved{
      .version = 1, .saved_at = at(2), .saved_by = who, .resolved = "r", .sealed_credentials = "c"};
  check_row("workspace", workspace_record{.name = "n",
                                          .created_at = at(1),
                                          .settings = "s",
                                          .credit_limit = 2,
                                          .out_of_credit = true,
                                          .members_made = 3,
                                          .keys_made = 4,
                                          .installed_key_hash = "h"});
  check_row("member", who);
  check_row("api_key", api_key_record{.member = 1, .hash = "h", .created_at = at(2), .name = "n"});
  check_row(
      "audit",
      audit_record{
          .time = at(1), .member = 3, .email = "e", .action = "a", .subject = "s", .details = "d"});
  check_row("seats", std::vector{seat_claim{.home = home_id{1}, .until = at(2)}});
  check_row("pot", pot_record{.spent = 1, .reserved = 2});
  check_row("reservation", reservation_record{.amount = 1, .made_at = at(2)});
  check_row("usage", used);
  check_row("letter", bill);
  check_row("version", saved);
  check_row("resource",
            resource_record{
                .kind = resource_kind::secret, .name = "n", .created_at = at(1), .current = saved});
  check_row(
      "idempotency",
      idempotency_record{
          .expires_at = at(1), .request_hash = "h", .status = 202, .run = run, .sealed_body = "b"});
}

TEST_CASE("an automation's records keep their bytes") {
  check_row("home", std::uint32_t{2});
  check_row("automation_name", automation);
  check_row("automation", automation_record{.id = automation,
                                            .workspace = workspace,
                                            .name = "n",
                                            .version = 3,
                                            .state = automation_state::paused,
                                            .created_at = at(4),
                                            .creator = 5,
                                            .creator_email = "e",
                                            .sealed_token = "t",
                                            .sealed_url_secret = "u",
                                            .is_private = true});
  check_row("activity",
            activity_record{.last_stamp = at(1),
                            .last_run = at(2),
                            .cost = 3,
                            .days = {{.day = at(4), .runs = 5, .succeeded = 6, .failed = 7}},
                            .queued = 8,
                            .next_tick = at(9),
                            .last_slot = at(10),
                            .next_retention_sweep = never,
                            .body_second = at(11),
                            .bodies_kept = 12,
                            .watching_since = at(13)});
  check_row("delivery", delivery_record{.trigger = trigger,
                                        .outcome = delivery_outcome::duplicate,
                                        .reason = "r",
                                        .run = run,
                                        .body_kept = true,
                                        .is_replay = false});
  check_row("seen", seen_record{.delivery_stamp = at(1), .run = run});
  check_row("lane",
            lane_record{.active = 1, .waiting = 2, .called = 3, .issued = 4, .holders = {at(5)}});
  check_row("queue_place", run.stamp);
  check_row(
      "burst",
      burst_record{.ends_at = at(1), .delivery_stamp = at(2), .count = 3, .trigger = trigger});
  check_row("timer", timer);
  check_row("trust", trust_record{.classes = {{.approved = 1, .rejected = 2, .blocked = 3}},
                                  .streak = 4,
                                  .since_version = 5});
}

TEST_CASE("a run's header keeps its bytes") {
  const step_progress progress{.address = "a",
                               .phase = step_phase::calling,
                               .wake_at = at(2),
                               .wake_is_timeout = true,
                               .approval_stamp = at(3),
                               .approved_fingerprint = "f",
                               .gathered_bytes = 4,
                               .call = {.last = {.token = 1,
                                                 .epoch = 2,
                                                 .purpose = call_purpose::listing,
                                                 .party = "p",
                                                 .harm = action_class::payment,
                                                 .idempotent = true,
                                                 .in_sandbox = false,
                                                 .cut_down = true,
                                                 .since = at(3)},
                                        .hold = 4,
                                        .in_attempt = true,
                                        .failures = 5,
                                        .failures_in_preparing = 6,
                                        .crashes = 7,
                                        .times_held_back = 8,
                                        .pages = 9,
                                        .next = detour{.sealed_url = "u",
                                                       .redirects = 2,
                                                       .as_read = true,
                                                       .other_origin = false},
                                        .pushed = true,
                                        .cleared_rules = {"c"},
                                        .rule_on_trial = "r",
                                        .trial_digest = "t",
                                        .trial_refusal = "n",
                                        .doubt = "d"},
                               .loop = loop_progress{.total = 1,
                                                     .started = 2,
                                                     .open = 3,
                                                     .deadline = at(4),
                                                     .failure = error,
                                                     .covered = {"c"}},
                               .agent = agent_progress{.messages = 1,
                                                       .opening = 2,
                                                       .first_kept = 3,
                                                       .dropped_at = 4,
                                                       .turns = 5,
                                                       .misses = 6,
                                                       .overflows = 7,
                                                       .calls_made = 8,
                                                       .calls_open = 9,
                                                       .counted_tokens = 10,
                                                       .counted_messages = 11,
                                                       .speaker = "s",
                                                       .failed_calls = {"f"},
                                                       .failure = error}};
  const cursor place{.nest = {{.position = 1, .index = 2}},
                     .position = 3,
                     .last_output = "o",
                     .deadline = at(4),
                     .step = progress,
                     .tool = tool_place{.result_message = 2, .result_bytes = 3, .in_sandbox = true},
                     .restored = true};
  check_row("cursor", place);
  check_row(
      "run",
      run_record{.id = run,
                 .workspace = workspace,
                 .automation = "a",
                 .version = 1,
                 .title = "t",
                 .status = run_status::waiting,
                 .trigger = trigger,
                 .error = error,
                 .cost = 2,
                 .reported_cost = 3,
                 .started_at = at(4),
                 .ended_at = at(5),
                 .retry_of = run,
                 .ticket = ticket,
                 .entries = 6,
                 .steps_begun = 7,
                 .calls = 9,
                 .last_approval_stamp = at(10),
                 .timer_due = at(11),
                 .output_address = "o",
                 .cursors = {place},
                 .holds = {{.number = 1, .amount = 3, .ledger = money_hold::ledger_state::granted}},
                 .wall_clock = {.used = duration{1}, .since = at(2)},
                 .execution = {.used = duration{3}},
                 .failing = true,
                 .overbilled = false,
                 .rehearsal = true,
                 .sandbox_of = run,
                 .thread =
                     thread_seat{.id = thread, .entry = 2, .continues = true, .messages_sent = 3},
                 .restored = true});
}

TEST_CASE("a run that was stored before runs could be restored is still read") {
  const auto hex = read_frozen().at("run_before_restores");
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  const auto header = decode<run_record>(bytes);
  CHECK(header.thread.value().messages_sent == 3);
  CHECK(header.cursors.front().tool.value().in_sandbox);
  CHECK_FALSE(header.restored);
  CHECK_FALSE(header.cursors.front().restored);
}

TEST_CASE("a run's parts keep their bytes") {
  check_row("payload",
            payload_record{.body = {.content_type = "t", .content_encoding = "e", .bytes = "b"},
                           .headers = "h"});
  check_row("approval", approval_record{.kind = approval_kind::in_doubt,
                                        .step = "s",
                                        .message = "m",
                                        .action = "a",
                                        .approvers = {"p"},
                                        .expires_at = at(1),
                                        .decision = decision,
                                        .harm = action_class::write});
  step_record step{.status = step_status::failed,
                   .attempts = 1,
                   .output = "o",
                   .error = "e",
                   .item_errors = "i",
                   .approval = decision,
                   .cost = 2,
                   .started_at = at(3),
                   .ended_at = at(4),
                   .passed = true,
                   .key_run = run,
                   .items_digest = "d",
                   .reason = "r",
                   .withheld = true};
  check_row("step.passed", step);
  step.wrote = true;
  check_row("step.wrote", step);
  check_row("item_result", item_result{.output = "o", .failed_step = "f", .error = "e"});
  check_row(
      "transcript",
      transcript_chunk{.time = at(1), .entries = {{.type = "t", .step = "s", .details = "d"}}});
  check_row("event_inbox", event_inbox{.received = 1, .unread = {2, 3}});
  check_row("message", chat_message{.role = "r",
                                    .text = "t",
                                    .calls = {{.id = "i", .name = "n", .arguments = "a"}},
                                    .verbatim = "v",
                                    .call_id = "c",
                                    .is_error = true});
  check_row("offers",
            std::vector{offered_tool{.offer = {.name = "n", .description = "d", .schema = "s"},
                                     .connector = "c",
                                     .tool = "t",
                                     .is_withheld = true}});
  check_row("picked_call",
            picked_call{.id = "i", .name = "n", .connector = "c", .tool = "t", .arguments = "a"});
  check_row("listing", listing_record{.connector_saved_at = at(1), .tools = "t"});
  check_row("items", std::vector<std::string>{"1", "2"});
  check_row("page_or_event", std::string{"[]"});
  check_row("retried_as", run);
}

TEST_CASE("watchers, threads and outgoing events keep their bytes") {
  check_row("watcher", watcher_record{.activation = at(1),
                                      .wanted_at = at(2),
                                      .next_check = at(3),
                                      .last_stamp = at(4),
                                      .open_check = at(5),
                                      .last_check = at(6),
                                      .last_question = at(7),
                                      .last_run = run,
                                      .today = {.day = at(8), .count = 9},
                                      .failures = 10,
                                      .cost = 11,
                                      .quiet_days = {{.day = at(12), .count = 13}}});
  check_row(
      "notebook",
      notebook_record{.written = 1, .notes = {{.number = 3, .written_at = at(4), .text = "t"}}});
  const chat_line line{.text = "t",
                       .author = "a",
                       .origin = chat_origin{.connector = "c", .channel = "h", .thread = "r"}};
  check_row("check", check_record{.by_hand = true,
                                  .message = line,
                                  .decided = check_outcome::asked,
                                  .ended_at = at(2),
                                  .summary = "s",
                                  .findings = "f",
                                  .question = "q",
                                  .answer = approval_status::expired,
                                  .done = true,
                                  .run = run,
                                  .reason = "r",
                                  .cost = 4});
  check_row("chat_listing", chat_listing{.name = "n", .title = "t"});
  check_row("thread", thread_record{.id = thread,
                                    .title = "t",
                                    .updated_at = at(1),
                                    .entries = 3,
                                    .last_run = run,
                                    .is_held = true,
                                    .waiting = {{.run = run, .letter = 4}},
                                    .last_own_work = std::nullopt,
                                    .archived = false,
                                    .has_directory = true,
                                    .pull_requests = {"p"},
                                    .costs = {{.automation = "a", .cost = 5}}});
  check_row("exchange",
            exchange_record{.prompt = "p", .author = "a", .answered_at = at(1), .answer = "n"});
  check_row("dispatch", dispatch_record{.type = "t",
                                        .body = "b",
                                        .status = dispatch_status::failed,
                                        .attempts = 3,
                                        .times_put_off = 4,
                                        .next_attempt = at(5),
                                        .epoch = 6,
                                        .last_attempt = at(7),
                                        .last_status = 8,
                                        .last_error = "e"});
  check_row("receiver_load", receiver_load{.epoch = 1, .open = 2});
}

TEST_CASE("stored enums keep their order") {
  check_names<member_role>("viewer member admin owner");
  check_names<resource_kind>("model secret connector subscription");
  check_names<automation_state>("active paused deleted goal_met");
  check_names<check_outcome>("running quiet acted asked failed");
  check_names<dispatch_status>("pending delivered failed");
  check_names<delivery_outcome>(
      "started filtered duplicate paused bad_signature bad_body skipped debounced");
  check_names<trigger_type>("on_demand webhook schedule continuous event");
  check_names<run_status>(
      "queued running awaiting_approval waiting pending_cancel succeeded failed cancelled");
  check_names<error_cause>(
      "step_error max_turns timeout denied no_prompt not_configured provider_limit provider_auth "
      "provider_error interrupted cancelled rejected approval_expired agent_reported cost_cap "
      "wall_clock_cap guardrail credits_exhausted");
  check_names<step_status>(
      "running awaiting_approval waiting succeeded failed skipped cancelled carried_over");
  check_names<approval_status>("pending approved rejected expired cancelled");
  check_names<approval_kind>("step in_doubt tool_call question");
  check_order({step_phase::ready, step_phase::awaiting_approval, step_phase::calling,
               step_phase::backing_off, step_phase::sleeping, step_phase::awaiting_event,
               step_phase::looping, step_phase::reserving, step_phase::in_line,
               step_phase::entering, step_phase::awaiting_thread});
  check_order({action_class::read, action_class::sandbox, action_class::write,
               action_class::destructive, action_class::payment});
  check_order(
      {call_purpose::action, call_purpose::model, call_purpose::judge, call_purpose::listing});
  check_order({letter_kind::reserve, letter_kind::settle, letter_kind::granted,
               letter_kind::held_back, letter_kind::refused, letter_kind::enter, letter_kind::leave,
               letter_kind::link_pull_request, letter_kind::archive, letter_kind::message});
  check_order(
      {trust_report::event::approved, trust_report::event::rejected, trust_report::event::blocked});
  using ledger = money_hold::ledger_state;
  check_order({ledger::not_involved, ledger::asked, ledger::granted});
  check_order({notice_kind::wake_run, notice_kind::admit_run, notice_kind::cancel_run,
               notice_kind::tick, notice_kind::burst_ended, notice_kind::run_reported,
               notice_kind::drain_lane, notice_kind::sweep_expired_runs, notice_kind::sweep_deleted,
               notice_kind::trust_reported, notice_kind::wake_watcher, notice_kind::check_reported,
               notice_kind::check_decided, notice_kind::check_carried_out,
               notice_kind::forget_check, notice_kind::dispatch_due});
}

TEST_CASE("keys keep their bytes") {
  using keys::index;
  const auto some_day = *parse_time("2027-02-04T09:00:00Z");
  const std::map<std::string, std::string> all{
      {"workspace", keys::workspace(workspace)},
      {"member", keys::member(workspace, 3)},
      {"api_key", keys::api_key(workspace, 3)},
      {"resource", keys::resource(workspace, resource_kind::secret, "n")},
      {"seats", keys::seats(workspace)},
      {"audit", keys::spread(5, keys::family::audit, workspace)},
      {"listeners", keys::listeners(5, workspace, "c")},
      {"day_pot", keys::day_pot(workspace, some_day, "a")},
      {"month_pot", keys::month_pot(workspace, some_day)},
      {"total_pot", keys::total_pot(workspace)},
      {"reservation", keys::reservation(bill)},
      {"usage", keys::usage(workspace, some_day, "a", "m")},
      {"outbox", keys::outbox(bill)},
      {"received", keys::received(bill)},
      {"trust", keys::trust(automation)},
      {"thread", keys::thread(thread)},
      {"thread_entry", keys::thread_entry(thread, 3)},
      {"threads", index::of_threads(true).prefix(5, workspace)},
      {"watcher", keys::watcher(automation)},
      {"notebook", keys::notebook(automation)},
      {"check", keys::check({run.stamp, series_of(automation, run_role::check)})},
      {"run_of_check", keys::run({run.stamp, series_of(automation, run_role::check)})},
      {"run_of_reply", keys::run({run.stamp, series_of(automation, run_role::reply)})},
      {"dispatches", keys::receiver{workspace, resource_kind::subscription, "s"}.prefix(
                         5, keys::family::dispatch)},
      {"home", keys::home(home_of(automation))},
      {"automation_name", keys::automation_name(workspace, "n")},
      {"automation", keys::automation(automation)},
      {"version", keys::version(automation, 3)},
      {"activity", keys::activity(automation)},
      {"lane", keys::lane(automation, "l")},
      {"queue_place", keys::queue_place(automation, "l", 3)},
      {"burst", keys::burst(automation, "t")},
      {"burst_payload", keys::burst_payload(automation, "t")},
      {"seen", keys::seen(automation, "d")},
      {"delivery", keys::delivery({run.stamp, automation})},
      {"delivery_body", keys::delivery_body({run.stamp, automation})},
      {"idempotency", keys::idempotency(5, "d")},
      {"timer", keys::timer(timer)},
      {"run", keys::run(run)},
      {"step", keys::part(run, keys::run_part::step, "a")},
      {"piece", keys::part(run, keys::run_part::piece, "a", 3)},
      {"approval", keys::approval({at(3), run})},
      {"running_runs", index::of(run_status::running).prefix(5, workspace)},
      {"failed_runs", index::of(run_status::failed).prefix(automation)},
      {"pending_approvals", index::of(approval_status::pending).prefix(automation)},
      {"automations", index{index::subject::automation}.prefix(5, workspace)},
  };
  for (const auto& [name, key] : all)
    check_bytes("key." + name, key);

  using part = keys::run_part;
  std::string letters;
  for (const auto which :
       {part::approval, part::conversation, part::event, part::event_inbox, part::piece,
        part::item_result, part::listing, part::message, part::offers, part::payload,
        part::picked_call, part::retried_as, part::step, part::transcript, part::exchange})
    letters += static_cast<char>(which);
  CHECK(letters == "acefijlmopqrstx");
}

TEST_CASE("names keep their homes, and ids their spelling") {
  // The first four bytes of `printf default | sha256sum`.
  CHECK(first_workspace_named("default") == workspace_id{0x37a8eec100000001});
  CHECK(home_of(workspace, "n") == home_id{0x2f728113});
  CHECK(to_string(run) == "run_00000000008j40820d2g000008");
  CHECK(parse_run_id(to_string(run)) == run);
  CHECK_FALSE(parse_approval_id(to_string(run)));
}
