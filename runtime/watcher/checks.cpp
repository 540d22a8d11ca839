#include "runtime/watcher/checks.hpp"

#include "runtime/agent/check_decision.hpp"
#include "runtime/api/checks.hpp"
#include "runtime/automation/sweeping.hpp"
#include "runtime/events/announcing.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/records/step.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/decide.hpp"
#include "runtime/watcher/briefing.hpp"

#include "runtime/base/backoff.hpp"
#include "runtime/rows/scanning.hpp"
#include <algorithm>

namespace reeve {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr std::size_t most_notes = 50;
constexpr std::uint32_t failures_before_notification = 3;
constexpr duration first_backoff = 15min;

void keep_notes(watcher_context& watcher, const std::vector<std::string>& texts) {
  if (texts.empty())
    return;
  auto notebook = watcher.notebook();
  auto& notes = notebook.notes;
  for (const auto& text : texts) {
    std::erase_if(notes, [&](const note_record& note) { return note.text == text; });
    if (notes.size() == most_notes)
      notes.erase(notes.begin());
    notes.push_back({++notebook.written, watcher.ctx.now, text});
  }
  watcher.ctx.rows.put(keys::notebook(watcher.automation.id), notebook);
}

void count_today(std::vector<day_count>& counts, instant now) {
  std::erase_if(counts, [&](const day_count& one) { return one.day < first_tallied_day(now); });
  if (const instant today = std::chrono::floor<days>(now);
      counts.empty() || counts.back().day != today)
    counts.push_back({today});
  ++counts.back().count;
}

/// Records the model's decision. The watcher's settings override it wherever they conflict.
void adopt(watcher_context& watcher, const run_id& id, check_record& check,
           check_decision decision) {
  auto& state = watcher.state;
  const auto* settings = watcher.settings();
  check.decided = decision.outcome;
  check.summary = std::move(decision.summary);
  check.findings = to_json(decision.findings);
  check.question = std::move(decision.question);
  if (check.decided == check_outcome::asked)
    state.last_question = id.stamp;
  if (settings == nullptr)
    return;
  check.done = decision.done && !settings->done_when.empty();
  if (settings->keep_notes)
    keep_notes(watcher, decision.notes);
  if (check.message)
    return;
  state.last_check = id.stamp;
  state.failures = 0;
  state.wanted_at =
      watcher.ctx.now +
      pause_between_checks(watcher, decision.next_check_in.value_or(settings->usual_pause));
  if (check.decided == check_outcome::quiet)
    count_today(state.quiet_days, watcher.ctx.now);
}

/// Makes the check's outcome visible, and replies to whoever asked for the check.
void publish(watcher_context& watcher, const run_id& id, check_record& check) {
  auto& ctx = watcher.ctx;
  if (check.ended_at)
    return;
  check.ended_at = ctx.now;
  if (!check.message)
    watcher.state.last_ended = id.stamp;
  ctx.effects.emplace_back(effects::run_changed{id});
  if (check.message && check.message->origin)
    reply_in_chat(ctx, watcher.automation.workspace, *check.message->origin, reply_of(check));
}

void close(watcher_context& watcher, const run_id& id, check_record& check) {
  publish(watcher, id, check);
  watcher.state.open_check.reset();
  auto kept_for = watcher.version->definition.retention;
  if (check.decided == check_outcome::quiet)
    kept_for = std::min(kept_for.value_or(quiet_check_span), quiet_check_span);
  if (kept_for)
    watcher.ctx.set_timer(check_expired{id, watcher.ctx.now + *kept_for});
}

void fail(watcher_context& watcher, const run_id& id, check_record& check) {
  auto& ctx = watcher.ctx;
  auto& state = watcher.state;
  const auto error = load_existing<run_record>(ctx.rows, keys::run(id)).error;
  check.decided = check_outcome::failed;
  check.reason = error.value_or(run_error{}).message;
  close(watcher, id, check);
  if (check.message || watcher.settings() == nullptr)
    return;
  count_today(state.failed_days, ctx.now);
  state.restored |= check.restored;
  const auto longest = pause_between_checks(watcher, watcher.settings()->longest_pause);
  const auto least =
      ctx.workspaces->at(watcher.automation.workspace).settings.min_interval.value_or(duration{});
  state.wanted_at = ctx.now + doubled(std::max(first_backoff, least), state.failures++, longest);
  if (state.failures == failures_before_notification)
    announce(ctx, watcher.automation.workspace, watcher.automation.name, event_type::check_failed,
             [&] { return view_check(id, check, watcher.automation.name); });
}

/// Gives the decision of the check's agent, or none if it has not made one.
std::optional<check_decision> decision_of(watcher_context& watcher, const run_id& id) {
  const auto step =
      load<step_record>(watcher.ctx.rows, keys::part(id, keys::run_part::step, check_step_id));
  if (!step || step->status != step_status::succeeded)
    return std::nullopt;
  return *read_check_decision(stored_json(watcher.ctx.rows, step->output));
}

approval_status answer_to(watcher_context& watcher, const run_id& id) {
  const auto asked = load_existing<run_record>(watcher.ctx.rows, keys::run(id)).last_approval_stamp;
  const auto approval =
      asked ? load<approval_record>(watcher.ctx.rows, keys::approval({*asked, id})) : std::nullopt;
  return approval && approval->kind == approval_kind::question ? approval->decision.status
                                                               : approval_status::cancelled;
}

/// Gives an unused timestamp. After the clock has been set far back, later ones may be taken.
instant next_stamp(const watcher_context& watcher) {
  auto& ctx = watcher.ctx;
  const auto last = watcher.state.last_stamp;
  auto stamp = is_far_ahead(last, ctx.now) ? ctx.now : std::max(ctx.now, last + duration{1});
  while (last != instant{} && ctx.rows.get(keys::check(watcher.check_at(stamp))))
    stamp += duration{1};
  return stamp;
}

} // namespace

duration pause_between_checks(const watcher_context& watcher, duration wanted) {
  const auto& settings = *watcher.settings();
  const auto& least =
      watcher.ctx.workspaces->at(watcher.automation.workspace).settings.min_interval;
  return std::max(std::clamp(wanted, settings.shortest_pause, settings.longest_pause),
                  least.value_or(duration{}));
}

run_id begin_check(watcher_context& watcher, check_record check) {
  auto& ctx = watcher.ctx;
  auto& state = watcher.state;
  const auto& automation = watcher.automation;
  state.last_stamp = next_stamp(watcher);
  state.open_check = state.last_stamp;
  if (!check.message) {
    state.today = {std::chrono::floor<days>(ctx.now), watcher.checks_on_day_of(ctx.now) + 1};
    // A restored watcher has lost the notes of the checks since the backup, so it may act on the
    // same thing again.
    check.restored = std::exchange(state.restored, false);
  }
  const run_record header{
      .id = watcher.check_at(state.last_stamp),
      .workspace = automation.workspace,
      .automation = automation.name,
      .version = automation.version,
      .title = watcher.version->definition.title + (check.message ? ": message" : ": check"),
      .trigger = {trigger_type::continuous, ctx.now, check.message ? "message" : "check"}};
  ctx.rows.put(keys::check(header.id), check);
  begin_side_run(ctx, automation, header,
                 {{"application/json", {}, to_json(briefing_for(watcher, check))}});
  return header.id;
}

void take_check_report(watcher_context& watcher, const run_id& id, const run_report& report) {
  auto& ctx = watcher.ctx;
  add_cost(watcher.state.cost, report.new_cost);
  auto stored = load<check_record>(ctx.rows, keys::check(id));
  if (!stored)
    return;
  auto& check = *stored;
  add_cost(check.cost, report.new_cost);
  if (check.decided == check_outcome::running)
    if (auto decision = decision_of(watcher, id))
      adopt(watcher, id, check, *std::move(decision));
  if (check.decided == check_outcome::asked)
    publish(watcher, id, check);
  if (has_ended(report.status)) {
    if (check.decided == check_outcome::asked)
      check.answer = answer_to(watcher, id);
    if (check.is_declined() && !check.message)
      count_today(watcher.state.quiet_days, ctx.now);
    if (check.decided == check_outcome::running ||
        (check.decided != check_outcome::asked && report.status != run_status::succeeded))
      fail(watcher, id, check);
    else if (check.wants_run() || check.done)
      ctx.set_timer(check_decided{id});
    else
      close(watcher, id, check);
  }
  ctx.rows.put(keys::check(id), check);
}

void close_check(watcher_context& watcher, const run_id& id, const act_report& done) {
  auto check = load_existing<check_record>(watcher.ctx.rows, keys::check(id));
  check.run = done.run;
  check.reason = done.reason;
  if (done.run)
    watcher.state.last_run = done.run;
  close(watcher, id, check);
  watcher.ctx.rows.put(keys::check(id), check);
}

void forget_check(watcher_context& watcher, const run_id& id) {
  auto& ctx = watcher.ctx;
  erase_side_run(ctx, id);
  ctx.rows.erase(keys::check(id));
}

} // namespace reeve
