#include "runtime/automation/watching.hpp"

#include "runtime/agent/check_decision.hpp"
#include "runtime/automation/starting.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/records/sealed_output.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/step.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/run_state.hpp"

namespace reeve {
namespace {

/// The check's record holds only the masked `summary` and `findings`, but the run needs their true
/// values.
std::string stimulus_from(context& ctx, const run_id& id, const check_record& check) {
  const auto decided =
      load_existing<step_record>(ctx.rows, keys::part(id, keys::run_part::step, check_step_id));
  if (decided.sealed_output.empty())
    return object_writer{}.text("summary", check.summary).raw("findings", check.findings).finish();
  const auto truth = *read_check_decision(
      stored_json(open_output(decided.sealed_output.read(ctx.rows), ctx.node.sealer())));
  return to_json(json::object{{"summary", truth.summary}, {"findings", truth.findings}});
}

act_report start_run_for(automation_context& automation, const run_id& id,
                         const check_record& check) {
  const bool had_yes = check.answer == approval_status::approved;
  // Without `autopilot`, the steps expect another stimulus and `ask_me_before` does not apply.
  if (automation.definition().autopilot() == nullptr)
    return {{}, "the automation's `autopilot` was removed during the check"};
  if (automation.record.state != automation_state::active && !check.by_hand && !had_yes)
    return {{}, "the automation was paused during the check"};
  const payload_record stored{{"application/json", {}, stimulus_from(automation.ctx, id, check)}};
  const trigger_facts trigger{trigger_type::continuous,
                              automation.ctx.now,
                              check.message ? "message" : "check",
                              to_string(id),
                              true,
                              !had_yes};
  const auto run = make_run(automation, {.trigger = trigger,
                                         .stored = stored,
                                         .value = decode_stored(automation.ctx.rows, stored.body),
                                         .key_seed = seed_for(automation, "check", id.stamp),
                                         .restored = check.restored});
  return run ? act_report{run->id} : act_report{{}, run.error().reason};
}

void meet_goal(automation_context& automation, const run_id& id, const check_record& check) {
  auto& ctx = automation.ctx;
  auto& record = automation.record;
  record.state = automation_state::goal_met;
  ctx.rows.put(keys::automation(record.id), record);
  relist_automation(ctx.rows, record);
  update_watcher(automation, automation.definition(), true);
  announce(ctx, record.workspace, record.name, event_type::goal_met, [&] {
    return object_writer{}
        .text("automation", record.name)
        .text("check_id", to_string(id))
        .text("summary", check.summary)
        .finish();
  });
}

} // namespace

void update_watcher(automation_context& automation, const automation_definition& definition,
                    bool had_watcher) {
  auto& ctx = automation.ctx;
  const auto& record = automation.record;
  const auto* watch = definition.autopilot();
  if (watch == nullptr && !had_watcher)
    return;
  auto& since = automation.activity.watching_since;
  if (watch == nullptr || record.state != automation_state::active)
    since = never;
  else if (since == never)
    since = automation.next_stamp();
  auto listing = keys::listeners(ctx.lease.shard, record.workspace, keys::chat_listeners);
  append_number(listing, static_cast<std::uint64_t>(record.id));
  if (watch != nullptr && record.state != automation_state::deleted)
    ctx.rows.put(std::move(listing), chat_listing{record.name, definition.title});
  else
    ctx.rows.erase(std::move(listing));
  ctx.set_timer(automation_changed{record.id, automation.next_stamp()});
}

void carry_out_check(automation_context& automation, const run_id& check) {
  auto& ctx = automation.ctx;
  const auto decided = load_existing<check_record>(ctx.rows, keys::check(check));
  const auto report =
      decided.wants_run() ? start_run_for(automation, check, decided) : act_report{};
  if (decided.done && automation.record.state == automation_state::active &&
      automation.definition().autopilot() != nullptr)
    meet_goal(automation, check, decided);
  ctx.set_timer(check_carried_out{check, report});
}

} // namespace reeve
