#include "runtime/automation/polling.hpp"

#include "runtime/api/polls.hpp"
#include "runtime/automation/deliveries.hpp"
#include "runtime/automation/poll_times.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/automation/ticks.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/run/decide.hpp"
#include "runtime/run/run_state.hpp"

#include <algorithm>

namespace reeve {
namespace {

constexpr std::uint32_t items_per_decision = 16;
constexpr std::uint32_t failed_polls_before_event = 3;
constexpr std::size_t most_poll_warnings = 5;
constexpr duration pause_for_full_queue = std::chrono::seconds{1};

run_id poll_at(const automation_context& automation, instant stamp) {
  return {stamp, series_of(automation.id(), run_role::poll)};
}

poll_record load_polling(automation_context& automation) {
  return load<poll_record>(automation.ctx.rows, keys::poll(automation.id()))
      .value_or(poll_record{.restores = automation.record.restores});
}

/// A variable may say which list is read, so its value counts as a part of the read.
std::string read_in_force(const automation_context& automation, const poll_stimulus& poll) {
  constexpr std::size_t digest_bytes = 8;
  const auto& variables = automation.ctx.workspaces->at(automation.record.workspace).variables;
  auto text = poll.digest;
  for (const auto& name : poll.variables)
    if (const auto* value = member(variables, name))
      text += to_json(*value);
  return to_hex(sha256(text).substr(0, digest_bytes));
}

void save_and_plan(automation_context& automation, const poll_record& state) {
  automation.ctx.rows.put(keys::poll(automation.id()), state);
  plan_ticks(automation, automation.definition());
  // The tick keeps trying a version that cannot be read.
  if (auto& planned = automation.activity.next_tick;
      planned == never && !automation.version().fault.empty() &&
      automation.record.state == automation_state::active)
    automation.ctx.set_timer(tick{automation.id(), planned = automation.ctx.now});
}

void begin_poll(automation_context& automation, poll_record& state, poll_attempt poll) {
  const auto& record = automation.record;
  json::object plan{{"poll", json::object{{"since", format_time(poll.since)}}},
                    {"read", poll.read},
                    {"notes_only", poll.notes_only}};
  if (state.position.read == poll.read)
    plan["listed_before"] = std::int64_t{state.position.listed};
  begin_side_run(automation.ctx, record,
                 {.id = poll_at(automation, poll.stamp),
                  .workspace = record.workspace,
                  .automation = record.name,
                  .version = record.version,
                  .title = automation.definition().title + ": poll",
                  .trigger = {trigger_type::poll, automation.ctx.now}},
                 {{"application/json", {}, to_json(plan)}});
  state.open = std::move(poll);
}

void begin_next_poll(automation_context& automation, poll_record& state) {
  const auto& rule = *automation.definition().poll();
  const auto asked_for = std::exchange(state.asked_for, std::nullopt);
  poll_attempt poll{.stamp = asked_for ? *asked_for : automation.next_stamp(),
                    .began_at = automation.ctx.now,
                    .version = automation.record.version,
                    .read = read_in_force(automation, rule),
                    .restores = automation.record.restores,
                    .asked_as = asked_for};
  choose_start(poll, state.position, rule.backfill);
  begin_poll(automation, state, std::move(poll));
}

void close_poll(automation_context& automation, poll_record& state) {
  auto& ctx = automation.ctx;
  auto& poll = state.last.emplace(std::exchange(state.open, std::nullopt).value());
  poll.ended_at = ctx.now;
  erase_side_run(ctx, poll_at(automation, poll.stamp));
  if (poll.asked_as)
    ctx.effects.emplace_back(effects::run_changed{poll_at(automation, *poll.asked_as)});
  if (poll.found) {
    move_position(state.position, poll);
    // After an empty reply, the items that may have had their runs are still to come.
    if (poll.found->listed > 0 && poll.left == 0 && !poll.found->lacks_newest)
      state.restores = poll.restores;
  }
  if (!poll.error)
    state.failures = 0;
  else if (poll.version == automation.record.version &&
           ++state.failures == failed_polls_before_event)
    announce(ctx, automation.record.workspace, automation.record.name, event_type::poll_failed,
             [&] { return view_failed_poll(automation.record.name, state); });
}

/// False if the automation's queue is full.
bool start_item(automation_context& automation, poll_record& state, const polled_item& item) {
  auto& ctx = automation.ctx;
  auto& poll = state.open.value();
  const auto& body = item.payload.body;
  const trigger_facts trigger{
      .type = trigger_type::poll, .time = ctx.now, .sender_id = item.shown_id};
  const auto run =
      make_run(automation, {.trigger = trigger,
                            .stored = item.payload,
                            .value = parsed_body(ctx, body.bytes, body),
                            .key_seed = seed_for(automation, "item", poll.read + item.id_digest),
                            .restored = state.restores != automation.record.restores,
                            .warning = item.warning});
  if (!run) {
    poll.left += run.error().queue_is_full ? 0 : 1;
    return !run.error().queue_is_full;
  }
  ++poll.started;
  const auto known = poll_id_record::listed_at(ctx.now, poll.read, item.content);
  ctx.rows.put(keys::poll_id(automation.id(), item.id_digest), known, known.kept_until);
  log_delivery(automation, automation.next_stamp(), delivery_that_started(trigger, *run));
  return true;
}

void start_items(automation_context& automation, poll_record& state) {
  auto& ctx = automation.ctx;
  auto& poll = state.open.value();
  std::vector<std::string> item_keys;
  std::uint32_t count = 0;
  for (; count < std::min(poll.waiting(), items_per_decision); ++count)
    item_keys.push_back(
        keys::polled_item(poll_at(automation, poll.stamp), poll.started + poll.left + count));
  const auto items = load_all_existing<polled_item>(ctx.rows, item_keys);
  for (std::size_t index = 0, bytes = 0; index < count && bytes < limits::megabyte; ++index) {
    if (!start_item(automation, state, items[index])) {
      poll.held_until = ctx.now + pause_for_full_queue;
      return;
    }
    bytes += items[index].payload.body.bytes.size();
    ctx.rows.erase(std::move(item_keys[index]));
  }
}

/// A first poll asks for the whole list. If that is too long, the latest items have to do.
bool asks_for_less(automation_context& automation, poll_record& state, const run_id& run) {
  auto& ctx = automation.ctx;
  auto poll = state.open.value();
  const auto read =
      load<step_record>(ctx.rows, keys::part(run, keys::run_part::step, poll_read_id));
  if (!poll.notes_only || poll.since != instant{} || poll.version != automation.record.version ||
      !automation.definition().poll()->reads_since || !read || !read->has_more ||
      read->status != step_status::failed)
    return false;
  erase_side_run(ctx, run);
  poll.stamp = automation.next_stamp();
  poll.since = recent_since(poll.began_at);
  poll.warnings.emplace_back("the whole list is too long to note, so an older item starts a run if "
                             "the service lists it again, as after an edit");
  begin_poll(automation, state, std::move(poll));
  return true;
}

void take_findings(context& ctx, poll_attempt& poll, const run_record& run) {
  if (run.warnings > 0)
    for (auto& warning : load_existing<std::vector<run_warning>>(
             ctx.rows, keys::part(run.id, keys::run_part::warnings)))
      if (poll.warnings.size() < most_poll_warnings)
        poll.warnings.push_back(std::move(warning.message));
  if (run.status != run_status::succeeded) {
    poll.error = run.error.value_or(run_error{});
    poll.error->step.clear();
    return;
  }
  poll.found = load_existing<poll_findings>(ctx.rows, keys::part(run.id, keys::run_part::polled));
  if (!poll.found->fault.empty())
    poll.error = {error_cause::step_error, poll.found->fault};
}

} // namespace

instant next_polling_tick(automation_context& automation, const poll_stimulus& poll) {
  const auto state = load_polling(automation);
  const auto now = automation.ctx.now;
  const auto& open = state.open;
  if (automation.record.state != automation_state::active && !state.asked_for &&
      !(open && open->asked_as))
    return never;
  if (open)
    return open->found ? std::clamp(open->held_until, now, now + pause_for_full_queue) : never;
  if (state.asked_for)
    return now;
  return std::max(now, next_poll_after(state, poll.every, read_in_force(automation, poll),
                                       automation.record.version, now));
}

void go_on_polling(automation_context& automation) {
  auto state = load_polling(automation);
  if (next_polling_tick(automation, *automation.definition().poll()) > automation.ctx.now)
    return plan_ticks(automation, automation.definition());
  // Closing scans the poll's rows, and a scan would still find the items of its own decision.
  if (!state.open)
    begin_next_poll(automation, state);
  else if (state.open->waiting() > 0)
    start_items(automation, state);
  else
    close_poll(automation, state);
  save_and_plan(automation, state);
}

void update_polling(automation_context& automation, const automation_definition& definition,
                    bool had_poll) {
  if (!had_poll)
    return;
  auto& ctx = automation.ctx;
  const auto state = load_polling(automation);
  if (const auto& open = state.open) {
    const auto id = poll_at(automation, open->stamp);
    if (open->found && definition.poll() == nullptr)
      erase_side_run(ctx, id);
    else if (!open->found &&
             (definition.poll() == nullptr ||
              is_suspended(load_existing<run_record>(ctx.rows, keys::run(id)).status)))
      ctx.set_timer(supersede_run{id});
  }
  if (definition.poll() != nullptr)
    return;
  ctx.rows.erase(keys::poll(automation.id()));
  ctx.rows.erase(keys::poll_sample(automation.id()));
}

void take_poll_report(automation_context& automation, const run_id& run, const run_report& report) {
  auto& ctx = automation.ctx;
  add_cost(automation.activity.cost, report.new_cost);
  if (!has_ended(report.status))
    return;
  auto state = load_polling(automation);
  if (!state.open || state.open->stamp != run.stamp)
    return erase_side_run(ctx, run);
  if (!automation.version().fault.empty() || !asks_for_less(automation, state, run)) {
    auto& poll = *state.open;
    take_findings(ctx, poll, load_existing<run_record>(ctx.rows, keys::run(run)));
    if (report.status == run_status::cancelled && poll.version != automation.record.version)
      poll.error = {error_cause::cancelled, "the automation was edited during the poll"};
    if (poll.waiting() == 0)
      close_poll(automation, state);
  }
  save_and_plan(automation, state);
}

void poll_by_hand(automation_context& automation) {
  auto& ctx = automation.ctx;
  if (const auto& fault = automation.version().fault; !fault.empty())
    return ctx.refuse(response_code::conflict, no_longer_valid("This automation", fault));
  if (automation.definition().poll() == nullptr)
    return ctx.refuse(response_code::conflict, has_no_poll);
  auto state = load_polling(automation);
  if (!state.asked_for)
    state.asked_for = automation.next_stamp();
  ctx.reply = {.code = response_code::accepted, .run = poll_at(automation, *state.asked_for)};
  save_and_plan(automation, state);
}

void start_without_item(automation_context& automation, bool dry_run) {
  auto& ctx = automation.ctx;
  if (!dry_run)
    return ctx.refuse(response_code::invalid,
                      "A run of this automation needs an item as its input. To start the runs of "
                      "new items, poll now. A dry run takes the newest item by itself.");
  const auto sample = find_poll_sample(ctx.rows, automation.id(), ctx.now);
  if (!sample)
    return ctx.refuse(response_code::conflict,
                      "No poll has listed an item lately. Poll now, or give an item as the input.");
  const auto& stored = sample->item.payload;
  make_run_and_respond(
      automation,
      {.trigger = {.type = trigger_type::poll, .time = ctx.now, .sender_id = sample->item.shown_id},
       .stored = stored,
       .value = parsed_body(ctx, stored.body.bytes, stored.body),
       .dry_run = true});
}

} // namespace reeve
