#include "runtime/kernel/messages.hpp"

#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace reeve;
using namespace std::chrono_literals;

namespace {

constexpr instant now{1'000'000s};
constexpr instant later = now + 1h;
constexpr workspace_id workspace{77};
constexpr auto automation = nth_automation_at(home_id{5}, 1);
constexpr run_id run{now - 1s, automation};
constexpr thread_id thread{now - 2s, nth_automation_at(home_id{6}, 1)};

/// The bytes of the row that the command of `sent` would be stored as.
std::string stored_again(const message& sent) {
  const auto store = []<class Command>(const Command& command) {
    if constexpr (timer_message<Command>)
      return encode(command.to_record(now));
    else if constexpr (outbox_message<Command>)
      return encode(command.to_record());
    else
      return std::string{};
  };
  return std::visit([&](const auto& inner) { return std::visit(store, inner.command); }, sent);
}

} // namespace

TEST_CASE("every kind of timer comes back from its row as it was set", "[messages]") {
  const run_report report{.status = run_status::failed, .new_cost = 3};
  const auto rows =
      [](const auto&... timers) {
        return std::vector{timers.to_record(now)...};
      }(wake_run{run, later}, admit_run{run}, supersede_run{run}, tick{automation, later},
        tick{automation, later, now}, burst_ended{automation, later, "b"},
        run_reported{run, 2, report}, trust_reported{run, 3, {.version = 4}},
        drain_group{automation, "g"}, sweep_expired_runs{run, later}, sweep_deleted{run, later},
        check_decided{run}, clock_set_back{automation, "b"}, clock_read{run},
        check_due{automation, later}, automation_changed{automation, now},
        check_reported{run, 5, report}, check_carried_out{run, {.reason = "r"}},
        check_expired{run, later}, dispatch_due{"\5key", later},
        review_budget_queue{workspace, later}, review_budget_queue{workspace, later, ""},
        review_budget_queue{workspace, later, "job"}, credit_used_up{workspace});
  std::set<timer_kind> kinds;
  for (const auto& row : rows) {
    INFO(static_cast<int>(row.kind));
    const auto sent = to_message(row);
    CHECK(stored_again(sent) == encode(row));
    CHECK(shard_of(sent) == static_cast<shard_id>(keys::timer(row).front()));
    kinds.insert(row.kind);
  }
  CHECK(kinds.size() == static_cast<std::size_t>(timer_kind::credit_used_up) + 1);
}

TEST_CASE("every kind of outbox message comes back from its row as it was sent", "[messages]") {
  const correlation about{workspace, run, 9, "job"};
  const run_error error{error_cause::cost_cap, "too much"};
  const run_id child{now, nth_automation_at(home_id{7}, 1)};
  const auto request = std::make_shared<child_request>(child_request{.automation = "other"});
  const auto report = std::make_shared<child_report>(child_report{run, 9, child});
  const auto rows =
      [](const auto&... messages) {
        return std::vector{messages.to_record()...};
      }(reserve_budget{about, 1, 2, 3, {{"caller", 4}}}, withdraw_budget_request{about},
        settle_budget{about, "model", {4, 5, 6, 7}}, daily_cap_changed{about},
        budget_granted{about, 8, 9}, budget_refused{about, error, 9}, budget_queued{about},
        reserve_again{about}, enter_thread{about, thread, "title"},
        leave_thread{about, thread, 9, true}, link_pull_request{about, thread, "url"},
        archive_thread{about, thread}, post_to_thread{about, thread, "text"},
        thread_entered{about, thread, 10, true}, thread_busy{about, thread},
        thread_refused{about, thread, error}, start_child{about, request},
        child_reported{about, home_id{7}, report},
        child_reported{{workspace, child, 2, "job"}, {}, report},
        money_lent{about, child, {1, 2, {{"job", 3}}, "no"}}, stop_child{about, child, "why"});
  std::set<outbox_kind> kinds;
  for (const auto& row : rows) {
    INFO(static_cast<int>(row.kind));
    const auto sent = to_message(row);
    CHECK(stored_again(sent) == encode(row));
    CHECK(shard_of(sent) == static_cast<shard_id>(envelope_of(sent).received_key.front()));
    kinds.insert(row.kind);
  }
  CHECK(kinds.size() == static_cast<std::size_t>(outbox_kind::stop_child) + 1);
}

TEST_CASE("a row of an unknown kind is no message", "[messages]") {
  CHECK_THROWS_AS(to_message(timer_record{.kind = timer_kind{200}}), unreadable_row);
  CHECK_THROWS_AS(to_message(outbox_record{.kind = outbox_kind{200}}), unreadable_row);
}
