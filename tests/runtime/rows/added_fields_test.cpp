#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/thread.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/records/workspace.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

namespace {

template <class Record>
void check_added(const std::string& name, const Record& record) {
  check_row(name + ".added_in_2", record);
}

} // namespace

TEST_CASE("what format 2 added to runs keeps its bytes", "[frozen]") {
  check_added("run", run_record{.trigger = {.depth = 1},
                                .warnings = 2,
                                .hidden_rows = 3,
                                .key_seed = "k",
                                .stored_bytes = 4,
                                .recent_blobs = {5}});
  check_added("crashes", crash_history{.epoch = 2,
                                       .is_at_work = true,
                                       .in_a_row = 3,
                                       .resumed_at = at(4),
                                       .turn = solo_turn::for_reply,
                                       .times_alone = 5,
                                       .was_on_reply = true});
  check_added("call", call_progress{.items_paged = 1, .times_turned_away = 2});
  check_added("progress", step_progress{.wake_set_at = at(1)});
  const payload_record payload{.body = {.always_lists = true}, .query = "q", .sealed = "s"};
  check_added("payload", payload);
  check_added("true_payload", true_payload{.version = 2, .record = payload});
  check_added("step", step_record{.sealed_output = "o",
                                  .sensitive = true,
                                  .key_seed = "k",
                                  .in_doubt = false,
                                  .sealed_comment = "c",
                                  .request_digest = "d",
                                  .is_outdated = true});
  check_added("approval", approval_record{.classes = {action_class::payment}, .skipped = true});
  check_added("item_result", item_result{.sealed_output = "o"});
  check_added("picked_call", picked_call{.sealed_arguments = "a"});
  check_added("warnings", std::vector{run_warning{.step = "s", .message = "m"}});
}

TEST_CASE("what format 2 added for forms, chats and keyed threads keeps its bytes", "[frozen]") {
  check_added("run_of_page",
              run_record{.trigger = {.visitor = "v", .member = "m"}, .thread_key = "k"});
  check_added("activity_of_page", activity_record{.page_minute = at(1), .page_runs = 2});
  check_added("keyed_thread", keyed_thread{.stamp = at(3), .runs = 2, .is_tainted = true});
}

TEST_CASE("what format 2 added to ledgers keeps its bytes", "[frozen]") {
  check_added("budget_queue", budget_queue_record{1, 3, 2, at(4)});
}

TEST_CASE("what format 2 added to automations keeps its bytes", "[frozen]") {
  check_added("version", saved_definition{.relabels = 2});
  check_added("activity", activity_record{.restored = true,
                                          .latest_time = at(2),
                                          .clock_set_back_at = at(3),
                                          .next_used_stamp = at(4),
                                          .thread_ticks = {at(5)}});
  check_added("lane", concurrency_group_record{.last_tick = 1});
  check_added("burst", burst_record{.restored = true});
  check_added("timer", timer_record{.kind = timer_kind::clock_set_back});
  check_added("run_timer", timer_record{.kind = timer_kind::clock_read});
  check_added("watcher", watcher_record{.failed_days = {{.day = at(1), .count = 2}},
                                        .last_ended = at(3),
                                        .restored = true,
                                        .latest_time = at(4)});
  check_added("check", check_record{.restored = true});
}
