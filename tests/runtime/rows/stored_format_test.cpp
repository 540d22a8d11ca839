#include "runtime/model/call.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/thread.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

TEST_CASE("a workspace's records keep their bytes", "[frozen]") {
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
  check_row("pot", spend_counter{.spent = 1, .reserved = 2});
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

TEST_CASE("an automation's records keep their bytes", "[frozen]") {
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
  check_row("lane", concurrency_group_record{
                        .active = 1, .waiting = 2, .called = 3, .issued = 4, .holders = {at(5)}});
  check_row("queue_place", run.stamp);
  check_row(
      "burst",
      burst_record{.ends_at = at(1), .delivery_stamp = at(2), .count = 3, .trigger = trigger});
  check_row("timer", timer);
  check_row("trust", trust_record{.classes = {{.approved = 1, .rejected = 2, .blocked = 3}},
                                  .streak = 4,
                                  .since_version = 5});
}

TEST_CASE("a run's header keeps its bytes", "[frozen]") {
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
                                                 .classed_as = action_class::payment,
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
                                        .next = redirect_state{.sealed_url = "u",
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
                 .dry_run = true,
                 .sandbox_of = run,
                 .thread =
                     thread_seat{.id = thread, .entry = 2, .continues = true, .messages_sent = 3},
                 .restored = true});
}

TEST_CASE("a run that was stored before runs could be restored is still read") {
  const auto header = decode<run_record>(bytes_of("run_before_restores"));
  CHECK(header.thread.value().messages_sent == 3);
  CHECK(header.cursors.front().tool.value().in_sandbox);
  CHECK_FALSE(header.restored);
  CHECK_FALSE(header.cursors.front().restored);
}

TEST_CASE("a run's parts keep their bytes", "[frozen]") {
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
                                        .classed_as = action_class::write});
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
  const attached_file attached{.file = {.id = "f", .filename = "n", .content_type = "c"},
                               .what = attached_file::kind::pdf,
                               .media_type = "m",
                               .tokens = 1};
  check_row("attached_file", attached);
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

TEST_CASE("watchers, threads and outgoing events keep their bytes", "[frozen]") {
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
                                    .waiting = {{.run = run, .number = 4}},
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
