// The records and fields for scripts, branches, children, state and changed approvals.

#include "runtime/records/automation.hpp"
#include "runtime/records/state.hpp"
#include "runtime/records/step.hpp"
#include "runtime/records/workspace.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

namespace {

template <class Record>
void check_flow(const std::string& name, const Record& record) {
  check_row(name + ".flow.added_in_2", record);
}

const run_id other_run{.stamp = at(0x7788), .automation = automation};

} // namespace

TEST_CASE("what flow and state added to a run's header keeps its bytes", "[frozen]") {
  check_flow("run",
             run_record{.parent = run,
                        .caller = caller_link{.call = 2,
                                              .capped = {{.automation = "p", .daily_cap = 3}},
                                              .may_have_hidden_output = true,
                                              .last_told = "t"},
                        .starters = {4},
                        .first_try = other_run,
                        .repeats_writes_for = 5,
                        .may_have_written = false,
                        .failure = error,
                        .is_sensitive = true,
                        .lacks_output = false,
                        .has_passed_failure = true,
                        .has_left_mark = false});
  check_flow("hold", money_hold{.least = 1, .call = 3, .number_in_child = 4});
  check_flow("cursor",
             cursor{.may_have_written = true, .has_passed_failure = false, .lacks_output = true});
  check_flow("halted_cursor", cursor{.is_halted = true});
  check_flow("loop", loop_progress{.doubts_writes = true, .last_output = "o"});
  check_flow("progress",
             step_progress{.script_job = evaluation{.token = 2, .epoch = 3, .works_ahead = true},
                           .awaits_condition = true,
                           .kept_scripts = {"k"},
                           .child = child_progress{.call = 2,
                                                   .run = run,
                                                   .last_report = 3,
                                                   .cost = 4,
                                                   .is_at_work = false,
                                                   .is_clock_running = true,
                                                   .is_told_to_stop = false,
                                                   .waits = true,
                                                   .described = "d"},
                           .has_items = true,
                           .was_doubted = false});
}

TEST_CASE("what flow and state added to a run's parts keeps its bytes", "[frozen]") {
  check_flow("payload", payload_record{.burst = "b"});
  check_flow("step", step_record{.rounds = 2,
                                 .goes_on_in = "g",
                                 .item_count = 3,
                                 .batch = 4,
                                 .left_out = 5,
                                 .has_item_notes = true,
                                 .is_withholding = false,
                                 .sealed_edits = "e",
                                 .sealed_inputs = "i",
                                 .child = run,
                                 .input_digest = "d",
                                 .has_passed_failure = true,
                                 .has_left_mark = false,
                                 .has_changed_items = true,
                                 .settled_inputs = "s"});
  check_flow("approval",
             approval_record{.decision = {.inputs = "i"},
                             .terms = {.edit = {"e"},
                                       .may_drop = true,
                                       .inputs = "n",
                                       .continues_on_reject = false,
                                       .quorum = 2,
                                       .excluded = {3},
                                       .escalate_to = {"t"},
                                       .escalates_at = at(4)},
                             .is_escalated = true,
                             .votes = {{.member = 5, .email = "m", .time = at(6), .comment = "c"}},
                             .revision = 7,
                             .has_drops = true,
                             .changes = {"h"}});
  check_flow("item_notes",
             std::vector{item_note{
                 .key_digest = "d", .key = "k", .is_left_out = true, .has_written = false}});
  check_flow("lineage",
             lineage_record{.depth = 2,
                            .waiting = {{.run = run, .concurrency_group = "g", .thread = thread}},
                            .guardrails = {"r"},
                            .levels = {autonomy_level::ask},
                            .agent_levels = {autonomy_level::deny},
                            .ask_me_before = "a",
                            .by_admins = false,
                            .savers = {3},
                            .holds_once_key = true});
}

TEST_CASE("what passes between a caller and its child keeps its bytes", "[frozen]") {
  check_flow(
      "letter",
      outbox_record{.other_home = home_id{2},
                    .child = run,
                    .request = child_request{.automation = "a"},
                    .report = child_report{.call = 3},
                    .lent = loan{.hold = 4, .amount = 5, .capped = {{"c", 6}}, .refusal = "r"},
                    .callers = {{"c", 7}}});
  check_flow("reservation", reservation_record{.callers = {{"c", 2}}});
  check_flow("child_request", child_request{.automation = "a",
                                            .only_describes = true,
                                            .input = "i",
                                            .sealed_input = "s",
                                            .waits = false,
                                            .by_admin = true,
                                            .dry_run = false,
                                            .trigger = trigger,
                                            .lineage = {.depth = 2},
                                            .starters = {3},
                                            .key_seed = "k",
                                            .restored = true,
                                            .repeats_writes_for = 4,
                                            .earlier = run,
                                            .has_written = true,
                                            .is_sensitive = false});
  check_flow("child_report", child_report{.caller = run,
                                          .call = 2,
                                          .child = other_run,
                                          .status = run_status::failed,
                                          .is_clock_running = false,
                                          .cost = 4,
                                          .holds = {{.number = 5, .least = 6, .most = 7}},
                                          .wrote = true,
                                          .error = error,
                                          .output = "o",
                                          .sealed_output = "s",
                                          .lacks_output = true,
                                          .warnings = 8,
                                          .has_passed_failure = true,
                                          .has_left_mark = false});
}

TEST_CASE("what flow and state added to automations keeps its bytes", "[frozen]") {
  check_flow("automation", automation_record{.restores = 2});
  check_flow("version", saved_definition{.code_lines = {{.path = "p", .line = 2}}});
  check_flow("burst", burst_record{.collected = 2, .collected_bytes = 3});
  check_flow("state", state_record{.key = "k",
                                   .value = "v",
                                   .sealed_value = "s",
                                   .version = 2,
                                   .changed_at = at(3),
                                   .expires_at = at(4),
                                   .run = run});
  check_flow("once_key", once_record{.status = once_status::unfinished,
                                     .key = "k",
                                     .run = run,
                                     .first_try = other_run,
                                     .changed_at = at(3),
                                     .expires_at = at(4),
                                     .has_written = true});
}
