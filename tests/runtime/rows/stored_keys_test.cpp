#include "runtime/model/call.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/state.hpp"
#include "runtime/records/thread.hpp"
#include "runtime/records/watcher.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

namespace {

/// For enums without names: each value keeps its place in this list.
template <class Enum>
void check_order(std::initializer_list<Enum> values) {
  int place = 0;
  for (const auto value : values)
    CHECK(static_cast<int>(value) == place++);
}

/// New values may follow.
template <class Enum>
void check_names(const std::string& known) {
  std::string joined;
  for (const auto name : names<Enum>)
    joined.append(name).append(" ");
  CHECK_THAT(joined, Catch::StartsWith(known + " "));
}

} // namespace

TEST_CASE("stored enums keep their order") {
  check_names<member_role>("viewer member admin owner");
  check_names<resource_kind>("model secret connector subscription variable");
  check_names<automation_state>("active paused deleted goal_met");
  check_names<check_outcome>("running quiet acted asked failed");
  check_names<dispatch_status>("pending delivered failed");
  check_names<delivery_outcome>(
      "started filtered duplicate paused bad_signature bad_body skipped debounced");
  check_names<trigger_type>("on_demand webhook schedule continuous event call form chat");
  check_names<run_status>(
      "queued running awaiting_approval waiting pending_cancel succeeded failed cancelled");
  check_names<error_cause>(
      "step_error max_turns timeout denied no_prompt not_configured provider_limit provider_auth "
      "provider_error interrupted cancelled rejected approval_expired agent_reported cost_cap "
      "wall_clock_cap guardrail credits_exhausted");
  check_names<step_status>(
      "running awaiting_approval waiting succeeded failed skipped cancelled carried_over");
  check_names<once_status>("held finished unfinished");
  check_names<approval_status>("pending approved rejected expired cancelled");
  check_names<approval_kind>("step in_doubt tool_call question");
  check_order({step_phase::ready, step_phase::awaiting_approval, step_phase::calling,
               step_phase::backing_off, step_phase::sleeping, step_phase::awaiting_event,
               step_phase::looping, step_phase::reserving, step_phase::in_line,
               step_phase::entering, step_phase::awaiting_thread, step_phase::awaiting_budget,
               step_phase::awaiting_room, step_phase::evaluating, step_phase::awaiting_child});
  check_order({action_class::read, action_class::sandbox, action_class::write,
               action_class::destructive, action_class::payment});
  check_order(
      {call_purpose::action, call_purpose::model, call_purpose::judge, call_purpose::listing});
  check_order({outbox_kind::reserve, outbox_kind::settle, outbox_kind::granted,
               outbox_kind::held_back, outbox_kind::refused, outbox_kind::enter, outbox_kind::leave,
               outbox_kind::link_pull_request, outbox_kind::archive, outbox_kind::message,
               outbox_kind::queued, outbox_kind::withdraw, outbox_kind::daily_cap_changed,
               outbox_kind::start_child, outbox_kind::child_answered, outbox_kind::child_reported,
               outbox_kind::lend, outbox_kind::stop_child});
  check_order(
      {trust_report::event::approved, trust_report::event::rejected, trust_report::event::blocked});
  using ledger = money_hold::ledger_state;
  check_order(
      {ledger::not_involved, ledger::asked, ledger::granted, ledger::borrowing, ledger::wanted});
  check_order(
      {autonomy_level::automatic, autonomy_level::earn, autonomy_level::ask, autonomy_level::deny});
  check_order({timer_kind::wake_run, timer_kind::admit_run, timer_kind::supersede_run,
               timer_kind::tick, timer_kind::burst_ended, timer_kind::run_reported,
               timer_kind::drain_group, timer_kind::sweep_expired_runs, timer_kind::sweep_deleted,
               timer_kind::trust_reported, timer_kind::wake_watcher, timer_kind::check_reported,
               timer_kind::check_decided, timer_kind::check_carried_out, timer_kind::check_expired,
               timer_kind::dispatch_due});
}

TEST_CASE("keys keep their bytes", "[frozen]") {
  using keys::index;
  const auto some_day = *parse_time("2027-02-04T09:00:00Z");
  const outbox_record calling{.kind = outbox_kind::start_child,
                              .workspace = workspace,
                              .run = run,
                              .number = 2,
                              .other_home = home_id{7}};
  const std::map<std::string, std::string> all{
      {"workspace", keys::workspace(workspace)},
      {"member", keys::member(workspace, 3)},
      {"api_key", keys::api_key(workspace, 3)},
      {"resource", keys::resource(workspace, resource_kind::secret, "n")},
      {"seats", keys::seats(workspace)},
      {"audit", keys::spread(5, keys::family::audit, workspace)},
      {"listeners", keys::listeners(5, workspace, "c")},
      {"day_pot", keys::day_counter(workspace, some_day, "a")},
      {"month_pot", keys::month_counter(workspace, some_day)},
      {"total_pot", keys::total_counter(workspace)},
      {"reservation", keys::reservation(bill.workspace, bill.run, bill.number)},
      {"usage", keys::usage(workspace, some_day, "a", "m")},
      {"outbox", keys::outbox(bill)},
      {"received", keys::received(bill)},
      {"trust", keys::trust(automation)},
      {"thread", keys::thread(thread)},
      {"thread_entry", keys::thread_entry(thread, 3)},
      {"thread_key", keys::thread_key(automation, "n")},
      {"chat_run", keys::chat_run(run, "n")},
      {"threads", index::of_threads(true).prefix(5, workspace)},
      {"watcher", keys::watcher(automation)},
      {"notebook", keys::notebook(automation)},
      {"poll", keys::poll(automation)},
      {"poll_id", keys::poll_id(automation, "d")},
      {"poll_sample", keys::poll_sample(automation)},
      {"polled_item", keys::polled_item({run.stamp, series_of(automation, run_role::poll)}, 3)},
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
      {"lane", keys::concurrency_group(automation, "l")},
      {"queue_place", keys::queue_place(automation, "l", 3)},
      {"burst", keys::burst(automation, "t")},
      {"burst_payload", keys::burst_payload(automation, "t")},
      {"collected_payload", keys::burst_payload(automation, "t", 3)},
      {"state", keys::state(automation, keys::digest_of_key("k"))},
      {"once_key", keys::once_key(automation, "s", keys::digest_of_key("k"))},
      {"once_restores", keys::once_restores(automation, "s")},
      {"file_holder", keys::file_holder("f", run)},
      {"upload", keys::upload(workspace, 3, "f")},
      {"start_child", keys::outbox(calling)},
      {"received_start_child", keys::received(calling)},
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
       {part::approval, part::conversation, part::event,         part::event_inbox,
        part::piece,    part::item_result,  part::listing,       part::message,
        part::offers,   part::payload,      part::picked_call,   part::retried_as,
        part::step,     part::transcript,   part::exchange,      part::hidden,
        part::warnings, part::dry_state,    part::lineage,       part::item_notes,
        part::left_out, part::own_key,      part::script_results})
    letters += static_cast<char>(which);
  CHECK(letters == "acefijlmopqrstxhwdgkuyz");
}

TEST_CASE("names keep their homes, and ids their spelling") {
  // The first four bytes of `printf default | sha256sum`.
  CHECK(first_workspace_named("default") == workspace_id{0x37a8eec100000001});
  CHECK(home_of(workspace, "n") == home_id{0x2f728113});
  CHECK(to_string(run) == "run_00000000008j40820d2g000008");
  CHECK(parse_run_id(to_string(run)) == run);
  CHECK_FALSE(parse_approval_id(to_string(run)));
}
