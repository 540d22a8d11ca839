#include "runtime/run/attempts.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/backoff.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr duration longest_backoff = std::chrono::hours{1};
/// The least pause after a rate limit doubles between these, or `Retry-After: 0` would make a hot
/// loop.
constexpr duration first_least_pause = std::chrono::milliseconds{100};
constexpr duration last_least_pause = std::chrono::minutes{1};
/// A call that is always in flight at a crash may be its cause.
constexpr std::uint32_t most_crashes = 25;

bool says_how_long(const retryable_error& what) {
  return what.is_rate_limit && what.retry_after;
}

/// Whether a rate limit lasts longer than the run may, so that waiting would only delay the
/// failure.
bool outlasts_the_run(const active_step& step, const retryable_error& what) {
  auto& run = step.run;
  const auto end = run.record.wall_clock.reaches(run.version().definition.budget.wall_clock);
  return says_how_long(what) && step.time() + *what.retry_after >= std::min(end, step.at.deadline);
}

/// Counts the failure, and gives the pause before the next try. None if there is to be none.
std::optional<duration> pause_after(const active_step& step, const retryable_error& what) {
  auto& progress = step.progress();
  if (progress.last.was_cut)
    return duration{};
  if (was_cut_off_by_crash(step))
    return ++progress.crashes > most_crashes ? std::nullopt : std::optional{duration{}};
  const auto asked = what.retry_after.value_or(duration{});
  const auto times_before = std::exchange(progress.times_turned_away, 0);
  if (says_how_long(what)) {
    progress.times_turned_away = times_before + 1;
    if (outlasts_the_run(step, what))
      return std::nullopt;
    if (!step.spec.retry)
      return std::max(asked, doubled(first_least_pause, times_before, last_least_pause));
  }
  auto& failures = progress.last.prepares() ? progress.failures_in_preparing : progress.failures;
  if (++failures >= what.attempts_allowed)
    return std::nullopt;
  return std::max(
      doubled(step.spec.retry.value_or(retry_rule{}).backoff, failures - 1, longest_backoff),
      what.is_rate_limit ? asked : std::min(asked, longest_backoff));
}

} // namespace

duration timeout_for(const active_step& step, duration usual) {
  return std::min({step.spec.timeout.value_or(usual), step.at.deadline - step.time(),
                   time_left(step.run, step.at)});
}

void launch(const active_step& step, permit allowed, ticket_ptr room, call_record what) {
  auto& run = step.run;
  auto& progress = step.progress();
  if (!what.prepares() && !std::exchange(progress.in_attempt, false))
    ++step.record().attempts;
  what.token = ++run.record.calls;
  what.epoch = run.ctx.lease.epoch;
  what.since = step.time();
  effects::start_call start{run.record.id, what.token, std::move(allowed), std::move(room)};
  if (what.purpose == call_purpose::model && !is_sensitive(step)) {
    start.secrets = run.secrets.snapshot();
    start.step = step.address();
  }
  run.ctx.effects.emplace_back(std::move(start));
  progress.last = std::move(what);
  step.at.step.phase = step_phase::calling;
}

bool plan_retry(const active_step& step, const retryable_error& what) {
  const auto pause = pause_after(step, what);
  if (!pause || step.run.stopping())
    return false;
  const auto again_at = step.time() + *pause;
  if (!was_interrupted(step)) {
    step.at.step.phase = step_phase::backing_off;
    step.at.step.plan_wake(again_at, step.time());
  }
  auto reason = what.message;
  step.run.mask(reason);
  step.note(entries::retry{.reason = reason, .at = again_at});
  return true;
}

bool retry_or_fail(const active_step& step, retryable_error what) {
  if (plan_retry(step, what))
    return true;
  if (outlasts_the_run(step, what))
    what.message += fmt::format(
        "; its rate limit asks for a wait of {}, which is more than {} leaves",
        format_duration(std::chrono::ceil<std::chrono::seconds>(*what.retry_after)),
        step.time() + *what.retry_after >= step.at.deadline ? "the `timeout` of the step around it"
                                                            : "`budget.wall_clock`");
  const auto attempts = step.record().attempts;
  step_failed(step, what.cause,
              attempts > 1 ? fmt::format("{} (after {} attempts)", what.message, attempts)
                           : std::move(what.message));
  return false;
}

void carry_on(const active_step& step) {
  auto& progress = step.progress();
  progress.in_attempt = true;
  progress.failures = 0;
  progress.crashes = 0;
  progress.times_turned_away = 0;
}

bool awaits_lost_call(const run_state& run, const cursor& at) {
  const auto& lease = run.ctx.lease;
  const auto epoch = at.step.call.last.epoch;
  return at.step.phase == step_phase::calling && epoch != lease.epoch &&
         !run.ctx.node.carried().includes({lease.shard, epoch});
}

bool was_interrupted(const active_step& step) {
  return step.progress().last.was_cut || was_cut_off_by_crash(step);
}

bool was_cut_off_by_crash(const active_step& step) {
  return step.progress().last.epoch != step.run.ctx.lease.epoch;
}

} // namespace reeve
