#include "runtime/run/clock_changes.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/clock.hpp"
#include "runtime/run/active_step.hpp"

#include <algorithm>
#include <ranges>

namespace reeve {
namespace {

void restart_loop_timeout(const active_step& step, loop_progress& loop) {
  if (!step.spec.timeout || !is_far_ahead(loop.deadline - *step.spec.timeout, step.time()))
    return;
  loop.deadline = step.time() + *step.spec.timeout;
  for (auto& at : step.run.record.cursors) {
    if (!at.is_inside(step.at))
      continue;
    at.deadline = std::min(at.deadline, loop.deadline);
    if (at.step.loop)
      at.step.loop->deadline = std::min(at.step.loop->deadline, loop.deadline);
  }
}

bool waits_for_date(const active_step& step) {
  const auto& progress = step.at.step;
  return progress.phase == step_phase::sleeping && !progress.wake_is_timeout &&
         step.spec.kind->traits().waits_for_date;
}

void restart_pause(const active_step& step) {
  auto& progress = step.at.step;
  const auto now = step.time();
  if (waits_for_date(step)) {
    const auto limit = step.spec.timeout ? now + *step.spec.timeout : never;
    progress.wake_is_timeout = limit < progress.wake_at;
    return progress.plan_wake(std::min(progress.wake_at, limit), now);
  }
  const auto jump = now - progress.wake_set_at;
  progress.plan_wake(progress.wake_at + jump, now);
  if (progress.phase == step_phase::awaiting_approval) {
    auto key = keys::approval({progress.approval_stamp, step.run.record.id});
    auto approval = load_existing<approval_record>(step.run.ctx.rows, key);
    for (auto* time : {&approval.expires_at, &approval.terms.escalates_at})
      if (*time != never)
        *time += jump;
    step.run.ctx.rows.put(std::move(key), approval);
  } else if (progress.phase == step_phase::sleeping && !progress.wake_is_timeout) {
    step.note(entries::waiting{.until = progress.wake_at, .reason = "the clock was set back"});
  }
}

} // namespace

void follow_clock(run_state& run) {
  auto& record = run.record;
  const auto now = run.ctx.now;
  // A version that no longer validates has no steps to look at, and its run is about to fail.
  if (record.cursors.empty() || !run.version().fault.empty())
    return;
  for (auto* clock : {&record.wall_clock, &record.execution})
    if (clock->since && is_far_ahead(*clock->since, now))
      clock->since = now;
  // Inner loops first, while their deadlines still tell when they began.
  for (auto& at : std::views::reverse(record.cursors)) {
    auto& progress = at.step;
    if (progress.loop && progress.loop->deadline != never)
      restart_loop_timeout({run, at}, *progress.loop);
    if (progress.wake_at != never && is_far_ahead(progress.wake_set_at, now))
      restart_pause({run, at});
  }
}

} // namespace reeve
