#include "runtime/automation/ticks.hpp"

#include "runtime/automation/deliveries.hpp"
#include "runtime/automation/polling.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/threads/store.hpp"

#include <fmt/core.h>

#include <deque>

namespace reeve {
namespace {

constexpr std::size_t most_slots_made_up = 100;
/// A slot this late counts as missed although the server was up, as after a suspend.
constexpr duration longest_delay = std::chrono::minutes{5};

instant slot_after(const timed_stimulus& timing, instant slot) {
  return timing.cron ? timing.cron->next_after(slot) : slot + timing.every;
}

/// Gives the first slot to plan. After the clock is set back, slots that have fired do not fire
/// again, unless the last one is over an hour ahead and waiting for it would skip other slots too.
instant first_slot(const timed_stimulus& timing, instant now, instant last_slot) {
  const auto after = [&timing](instant time) {
    return slot_after(timing, std::chrono::floor<std::chrono::milliseconds>(time));
  };
  if (is_far_ahead(last_slot, now) && after(now) < last_slot)
    return after(now);
  return after(std::max(now, last_slot));
}

void arm(automation_context& automation, instant slot) {
  automation.activity.restored = false;
  automation.activity.next_tick = slot;
  if (slot != never)
    automation.ctx.set_timer(tick{automation.id(), slot});
}

struct due_slots {
  std::deque<instant> newest; ///< Oldest first.
  std::uint64_t dropped = 0;  ///< How many came before those.
  instant next;
};

due_slots slots_due(const timed_stimulus& timing, instant first, instant now) {
  due_slots due{.next = first};
  if (!timing.cron) {
    const auto passed = static_cast<std::uint64_t>((now - first) / timing.every);
    due.dropped = passed - std::min<std::uint64_t>(passed, most_slots_made_up);
    due.next += timing.every * static_cast<duration::rep>(due.dropped);
  }
  for (; due.next <= now; due.next = slot_after(timing, due.next)) {
    due.newest.push_back(due.next);
    if (due.newest.size() > most_slots_made_up) {
      due.newest.pop_front();
      ++due.dropped;
    }
  }
  return due;
}

/// Why a slot that is due starts no run, if it does not.
std::optional<std::string_view> why_skipped(const context& ctx, missed_rule rule, instant slot,
                                            bool is_latest) {
  const bool missed = slot < ctx.lease.since || ctx.now - slot > longest_delay;
  if (!missed || rule == missed_rule::all || (rule == missed_rule::latest && is_latest))
    return std::nullopt;
  return rule == missed_rule::skip
             ? "the slot was missed while the server was down, and `missed` is skip"
             : "the slot was missed while the server was down, and `missed` is latest";
}

/// Gives the thread for which at most one tick may wait, if there is one.
std::optional<thread_id> thread_with_one_place(automation_context& automation, missed_rule rule) {
  const auto& definition = automation.definition();
  // If new runs replace older ones, the newest tick must be allowed to queue.
  const bool replaces = definition.concurrency && definition.concurrency->on_limit ==
                                                      concurrency_rule::overflow::cancel_previous;
  if (!definition.thread || definition.thread->key || rule == missed_rule::all || replaces)
    return std::nullopt;
  return definition.thread->named.value_or(standing_thread(automation.record));
}

/// Whether a tick's run is waiting for the thread. This reads the runs, since the thread may be in
/// another shard, and it forgets those that have ended.
bool a_tick_waits_for(automation_context& automation, const thread_id& thread) {
  std::vector<instant> unfinished;
  bool is_held_back = false;
  for (const auto stamp : automation.activity.thread_ticks) {
    const auto run = load<run_record>(automation.ctx.rows, keys::run({stamp, automation.id()}));
    if (!run || has_ended(run->status) || !run->thread || run->thread->id != thread)
      continue;
    unfinished.push_back(stamp);
    is_held_back |=
        !run->cursors.empty() && run->cursors.front().step.phase == step_phase::awaiting_thread;
  }
  automation.activity.thread_ticks = unfinished;
  // If two runs are unfinished, one has to wait, even if the thread has not yet told it so.
  return is_held_back || unfinished.size() > 1;
}

delivery_record fire(automation_context& automation, const trigger_facts& slot, missed_rule rule) {
  const auto thread = thread_with_one_place(automation, rule);
  if (thread && a_tick_waits_for(automation, *thread))
    return {slot, delivery_outcome::skipped,
            "another run is at work in the thread; an earlier tick already waits, and only "
            "`missed: all` queues every one"};
  const payload_record empty;
  auto logged = start_for_log(
      automation,
      {.trigger = slot,
       .stored = empty,
       .value = std::make_shared<json::value>(json::object{}),
       .key_seed = seed_for(automation, "slot", slot.time),
       // The server that the backup came from may have run until this one began.
       .restored = automation.activity.restored && slot.time < automation.ctx.lease.since,
       .waits_alone = rule != missed_rule::all});
  if (thread && logged.run)
    automation.activity.thread_ticks.push_back(logged.run->stamp);
  return logged;
}

} // namespace

void plan_ticks(automation_context& automation, const automation_definition& definition) {
  auto& activity = automation.activity;
  if (activity.next_tick != never)
    automation.ctx.cancel_timer(tick{automation.id(), activity.next_tick});
  if (const auto* poll = definition.poll())
    return arm(automation, next_polling_tick(automation, *poll));
  const auto* timing = std::get_if<timed_stimulus>(&definition.stimulus);
  if (timing == nullptr || automation.record.state != automation_state::active)
    return arm(automation, never);
  arm(automation, first_slot(*timing, automation.ctx.now, activity.last_slot));
}

void fire_due_slots(automation_context& automation) {
  auto& ctx = automation.ctx;
  const auto& timing = std::get<timed_stimulus>(automation.definition().stimulus);
  const auto type = timing.continuous ? trigger_type::continuous : trigger_type::schedule;
  const auto first = automation.activity.next_tick;
  const auto due = slots_due(timing, first, std::max(ctx.now, first));
  if (due.dropped > 0)
    log_delivery(automation, automation.next_stamp(),
                 {{type, first},
                  delivery_outcome::skipped,
                  fmt::format("{} slots from this one on were missed, and are too old to make up",
                              due.dropped)});
  // Only slots that were missed compete for "latest", not one that is due right now.
  auto latest_missed = due.newest.back();
  for (const auto slot : due.newest)
    if (why_skipped(ctx, missed_rule::skip, slot, false))
      latest_missed = slot;
  for (const auto slot : due.newest) {
    const auto stamp = automation.next_stamp();
    const auto skipped = why_skipped(ctx, timing.missed, slot, slot == latest_missed);
    log_delivery(
        automation, stamp,
        skipped ? delivery_record{{type, slot}, delivery_outcome::skipped, std::string{*skipped}}
                : fire(automation, {type, slot}, timing.missed));
  }
  automation.activity.last_slot = due.newest.back();
  arm(automation, due.next);
}

} // namespace reeve
