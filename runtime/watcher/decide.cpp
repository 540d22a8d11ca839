#include "runtime/watcher/decide.hpp"

#include "runtime/api/checks.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/policy/disk_marks.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/watcher/checks.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using std::chrono::days;

instant next_midnight(instant time) {
  return std::chrono::floor<days>(time) + days{1};
}

/// Resets the plans and counts that the watcher made while the clock was far ahead.
void follow_clock(watcher_context& watcher) {
  auto& state = watcher.state;
  const auto now = watcher.ctx.now;
  if (is_far_ahead(std::max(state.latest_time, state.last_stamp), now)) {
    state.wanted_at = state.latest_time = now;
    for (auto* counts : {&state.quiet_days, &state.failed_days})
      std::erase_if(*counts, [now](const day_count& one) { return one.day > now; });
  }
  state.latest_time = std::max(state.latest_time, now);
}

instant when_due(watcher_context& watcher) {
  auto& state = watcher.state;
  const auto now = watcher.ctx.now;
  const auto since = load<activity_record>(watcher.ctx.rows, keys::activity(watcher.automation.id))
                         .value_or(activity_record{})
                         .watching_since;
  if (std::exchange(state.activation, since) != since) {
    state.wanted_at = std::min(since, now);
    state.failures = 0;
  }
  const auto* settings = watcher.settings();
  if (settings == nullptr || since == never || state.open_check)
    return never;
  // An edit may have changed `how_often` since the time was chosen.
  if (state.failures == 0 && state.last_check > since && !is_far_ahead(*state.last_check, now))
    state.wanted_at = std::max(state.wanted_at, *state.last_check + settings->shortest_pause);
  state.wanted_at =
      std::min(state.wanted_at, now + pause_between_checks(watcher, settings->longest_pause));
  const auto earliest = std::max(state.wanted_at, now);
  return watcher.checks_on_day_of(earliest) < settings->daily_check_limit ? state.wanted_at
                                                                          : next_midnight(earliest);
}

/// Every decision ends here, so a timer only has to wake the watcher.
void plan(watcher_context& watcher) {
  auto& ctx = watcher.ctx;
  auto due = when_due(watcher);
  if (due <= ctx.now && !ctx.node.store_disk().has_room_for(disk_use::new_work)) {
    due = ctx.now + pause_for_room;
  } else if (due <= ctx.now) {
    begin_check(watcher, {});
    due = never;
  }
  const auto armed = std::exchange(watcher.state.next_check, due);
  if (armed != due && armed != never)
    ctx.cancel_timer(check_due{watcher.automation.id, armed});
  if (armed != due && due != never)
    ctx.set_timer(check_due{watcher.automation.id, due});
}

std::string why_busy(watcher_context& watcher) {
  const auto open = load_existing<check_record>(
      watcher.ctx.rows, keys::check(watcher.check_at(watcher.state.open_check.value())));
  return open.outcome() == check_outcome::asked
             ? fmt::format("I am waiting for an answer to my question: {}", open.question)
             : "I am in the middle of a check. Ask me again in a moment.";
}

bool refuse_without_autopilot(watcher_context& watcher) {
  if (watcher.settings() == nullptr)
    watcher.ctx.refuse(
        response_code::conflict,
        "This automation has no watcher. Give it `stimulus: {type: continuous, autopilot: …}`.");
  return watcher.ctx.reply.refused();
}

void begin_and_respond(watcher_context& watcher, const check_record& check) {
  watcher.ctx.reply = {.code = response_code::accepted, .run = begin_check(watcher, check)};
}

void handle(watcher_context& watcher, const check_now& /*command*/) {
  auto& ctx = watcher.ctx;
  if (refuse_without_autopilot(watcher))
    return;
  if (watcher.state.open_check)
    return ctx.refuse(response_code::conflict, "The watcher is busy: " + why_busy(watcher));
  if (const auto limit = watcher.settings()->daily_check_limit;
      watcher.checks_on_day_of(ctx.now) >= limit)
    return ctx.refuse(
        response_code::too_many,
        fmt::format("Today's {} checks are used up. Raise `daily_check_limit`, or wait until {}.",
                    limit, format_time(next_midnight(ctx.now))));
  begin_and_respond(watcher, {.by_hand = true});
}

void handle(watcher_context& watcher, const message_watcher& command) {
  auto& ctx = watcher.ctx;
  if (refuse_without_autopilot(watcher))
    return;
  if (!watcher.settings()->listen_in_chat)
    return ctx.refuse(response_code::conflict,
                      "This watcher takes no messages. Set its `listen_in_chat` to true.");
  if (watcher.state.open_check) {
    const auto why = why_busy(watcher);
    if (command.origin)
      reply_in_chat(ctx, watcher.automation.workspace, *command.origin, why);
    return ctx.respond(response_code::ok, view_busy(watcher.automation.name, why));
  }
  chat_line line{command.text, ctx.caller->email, command.origin};
  ctx.workspaces->at(watcher.automation.workspace).secrets()->hide(line.text);
  begin_and_respond(watcher, {.by_hand = true, .message = std::move(line)});
}

void handle(watcher_context& watcher, const forget_note& command) {
  auto& ctx = watcher.ctx;
  auto notebook = watcher.notebook();
  if (std::erase_if(notebook.notes,
                    [&](const note_record& note) { return note.number == command.number; }) == 0)
    return ctx.refuse(response_code::not_found, no_such("note", note_id(command.number)));
  ctx.rows.put(keys::notebook(watcher.automation.id), notebook);
  ctx.audit(watcher.automation.workspace, "note.deleted", watcher.automation.name);
  ctx.respond(response_code::no_content, {});
}

void handle(watcher_context& watcher, const check_due& timer) {
  if (timer.due == watcher.state.next_check)
    watcher.state.next_check = never;
}

/// There is nothing to do here, because every decision ends by calling `plan`.
void handle(watcher_context& /*watcher*/, const automation_changed& /*timer*/) {}

void handle(watcher_context& watcher, const check_reported& timer) {
  take_check_report(watcher, timer.run, timer.report);
}

void handle(watcher_context& watcher, const check_carried_out& timer) {
  close_check(watcher, timer.run, timer.report);
}

void handle(watcher_context& watcher, const check_expired& timer) {
  forget_check(watcher, timer.run);
}

} // namespace

void decide(context& ctx, automation_id automation, const watcher_command& command) {
  auto record = find_automation(ctx.rows, automation);
  if (!record || (ctx.caller && !is_visible(*record, *ctx.caller)))
    return ctx.refuse(response_code::not_found, no_such("automation", to_string(automation)));
  auto version = ctx.node.definitions().get(ctx.rows, automation, record->version);
  watcher_context watcher{
      ctx, *std::move(record), std::move(version),
      load<watcher_record>(ctx.rows, keys::watcher(automation)).value_or(watcher_record{})};
  follow_clock(watcher);
  std::visit([&](const auto& inner) { handle(watcher, inner); }, command);
  if (ctx.reply.refused())
    return;
  plan(watcher);
  ctx.rows.put(keys::watcher(automation), watcher.state);
}

} // namespace reeve
