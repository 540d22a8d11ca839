#include "runtime/autopilot/decide.hpp"

#include "runtime/autopilot/checks.hpp"
#include "runtime/outgoing/announcing.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/views/checks.hpp"
#include "runtime/views/runs.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using std::chrono::days;

instant next_midnight(instant time) {
  return std::chrono::floor<days>(time) + days{1};
}

/// What it planned and counted by a clock that was far ahead no longer holds.
void follow_clock(watcher_turn& watcher) {
  auto& state = watcher.state;
  const auto now = watcher.now.now;
  if (is_far_ahead(std::max(state.latest_time, state.last_stamp), now)) {
    state.wanted_at = state.latest_time = now;
    for (auto* counts : {&state.quiet_days, &state.failed_days})
      std::erase_if(*counts, [now](const day_count& one) { return one.day > now; });
  }
  state.latest_time = std::max(state.latest_time, now);
}

instant when_due(watcher_turn& watcher) {
  auto& state = watcher.state;
  const auto now = watcher.now.now;
  const auto since = load<activity_record>(watcher.now.rows, keys::activity(watcher.automation.id))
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
void plan(watcher_turn& watcher) {
  auto& now = watcher.now;
  auto due = when_due(watcher);
  if (due <= now.now) {
    begin_check(watcher, {});
    due = never;
  }
  const auto timer = [&](instant time) {
    return notice{time, notice_kind::wake_watcher, {{}, watcher.automation.id}};
  };
  const auto armed = std::exchange(watcher.state.next_check, due);
  if (armed != due && armed != never)
    now.withdraw(timer(armed));
  if (armed != due && due != never)
    now.post(timer(due));
}

std::string why_busy(watcher_turn& watcher) {
  const auto open = load_existing<check_record>(
      watcher.now.rows, keys::check(watcher.check_at(watcher.state.open_check.value())));
  return open.outcome() == check_outcome::asked
             ? fmt::format("I am waiting for an answer to my question: {}", open.question)
             : "I am in the middle of a check. Ask me again in a moment.";
}

bool refuse_without_autopilot(watcher_turn& watcher) {
  if (watcher.settings() == nullptr)
    watcher.now.refuse(
        409,
        "This automation has no watcher. Give it `stimulus: {type: continuous, autopilot: …}`.");
  return watcher.now.reply.refused();
}

void begin_and_answer(watcher_turn& watcher, const check_record& check) {
  watcher.now.reply = {.status = 202, .run = begin_check(watcher, check)};
}

void handle(watcher_turn& watcher, const check_now& /*command*/) {
  auto& now = watcher.now;
  if (refuse_without_autopilot(watcher))
    return;
  if (watcher.state.open_check)
    return now.refuse(409, "The watcher is busy: " + why_busy(watcher));
  if (const auto limit = watcher.settings()->daily_check_limit;
      watcher.checks_on_day_of(now.now) >= limit)
    return now.refuse(
        429,
        fmt::format("Today's {} checks are used up. Raise `daily_check_limit`, or wait until {}.",
                    limit, format_time(next_midnight(now.now))));
  begin_and_answer(watcher, {.by_hand = true});
}

void handle(watcher_turn& watcher, const message_watcher& command) {
  auto& now = watcher.now;
  if (refuse_without_autopilot(watcher))
    return;
  if (!watcher.settings()->listen_in_chat)
    return now.refuse(409, "This watcher takes no messages. Set its `listen_in_chat` to true.");
  if (watcher.state.open_check) {
    const auto why = why_busy(watcher);
    if (command.origin)
      reply_in_chat(now, watcher.automation.workspace, *command.origin, why);
    return now.respond(200, view_busy(watcher.automation.name, why));
  }
  chat_line line{command.text, now.caller->email, command.origin};
  now.workspaces->at(watcher.automation.workspace).secrets()->hide(line.text);
  begin_and_answer(watcher, {.by_hand = true, .message = std::move(line)});
}

void handle(watcher_turn& watcher, const forget_note& command) {
  auto& now = watcher.now;
  auto notebook = watcher.notebook();
  if (std::erase_if(notebook.notes,
                    [&](const note_record& note) { return note.number == command.number; }) == 0)
    return now.refuse(404, no_such("note", note_id(command.number)));
  now.rows.put(keys::notebook(watcher.automation.id), notebook);
  now.audit(watcher.automation.workspace, "note.deleted", watcher.automation.name);
  now.respond(204, {});
}

void handle(watcher_turn& watcher, const notice& due) {
  if (due.kind == notice_kind::check_reported)
    take_check_report(watcher, due.subject, due.report.value());
  else if (due.kind == notice_kind::check_carried_out)
    close_check(watcher, due.subject, due.act.value());
  else if (due.kind == notice_kind::forget_check)
    forget_check(watcher, due.subject);
  else if (due.subject.stamp == instant{} && due.due == watcher.state.next_check)
    watcher.state.next_check = never;
}

} // namespace

void decide(turn& now, automation_id automation, const watcher_command& command) {
  if (const auto* due = std::get_if<notice>(&command); due != nullptr && !now.accept(*due))
    return;
  auto record = find_automation(now.rows, automation);
  if (!record || (now.caller && !is_visible(*record, *now.caller)))
    return now.refuse(404, no_such("automation", to_string(automation)));
  auto version = now.node.definitions().get(now.rows, automation, record->version);
  watcher_turn watcher{
      now, *std::move(record), std::move(version),
      load<watcher_record>(now.rows, keys::watcher(automation)).value_or(watcher_record{})};
  follow_clock(watcher);
  std::visit([&](const auto& inner) { handle(watcher, inner); }, command);
  if (now.reply.refused())
    return;
  plan(watcher);
  now.rows.put(keys::watcher(automation), watcher.state);
}

} // namespace reeve
