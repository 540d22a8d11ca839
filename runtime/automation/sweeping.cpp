#include "runtime/automation/sweeping.hpp"

#include "runtime/automation/thread_keys.hpp"
#include "runtime/automation/thread_queue.hpp"
#include "runtime/records/listing.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/spending.hpp"

#include <algorithm>

namespace reeve {
namespace {

using namespace std::chrono_literals;
using keys::family;

constexpr std::size_t runs_per_sweep = 500;
constexpr std::size_t everything = std::numeric_limits<std::size_t>::max();
/// Leaves most of the disk and of the actor's time to live work.
constexpr duration pause_between_sweeps = 20ms;
constexpr std::array roles{run_role::work, run_role::reply, run_role::check, run_role::poll};

std::vector<run_record> runs_from(automation_context& automation, const run_id& first) {
  const key_range range{keys::run(first), keys::rows_of(first.automation, family::run).end};
  std::vector<run_record> runs;
  for (const auto& [key, value] : automation.ctx.rows.scan({range, runs_per_sweep}))
    runs.push_back(decode<run_record>(value));
  return runs;
}

scan_request approvals_of(const run_record& run) {
  return {key_range::with_prefix(keys::part(run.id, keys::run_part::approval)), everything};
}

scan_request files_held_by(const run_record& run) {
  return {key_range::with_prefix(keys::part(run.id, keys::run_part::file)), everything};
}

template <class Sweep>
void go_on_after(context& ctx, const run_record& last) {
  ctx.set_timer(
      Sweep{{last.id.stamp + duration{1}, last.id.automation}, ctx.now + pause_between_sweeps});
}

/// Sweeps come this far apart at least, so that each has a stretch of runs to erase.
duration sweep_interval(duration retention) {
  return std::clamp<duration>(retention / 20, 1s, 1h);
}

void arm_retention_sweep(automation_context& automation, instant due) {
  auto& planned = automation.activity.next_retention_sweep;
  if (planned <= due)
    return;
  if (planned != never)
    automation.ctx.cancel_timer(sweep_expired_runs{{{}, automation.id()}, planned});
  planned = due;
  automation.ctx.set_timer(sweep_expired_runs{{{}, automation.id()}, due});
}

} // namespace

void unlist_runs(context& ctx, const std::vector<run_record>& runs) {
  std::vector<scan_request> scans;
  for (const auto& run : runs) {
    if (run.last_approval_stamp)
      scans.push_back(approvals_of(run));
    if (run.files > 0)
      scans.push_back(files_held_by(run));
  }
  ctx.rows.prefetch(scans);
  for (const auto& run : runs) {
    if (run.last_approval_stamp)
      for (const auto& [key, value] : ctx.rows.scan(approvals_of(run)))
        relist_approval(ctx.rows, run.workspace, {stamp_at(key, key.size() - 8), run.id},
                        decode<approval_record>(value).decision.status, std::nullopt);
    if (run.files > 0)
      for (const auto& [key, value] : ctx.rows.scan(files_held_by(run)))
        ctx.rows.erase(keys::file_holder(decode<stored_file>(value).id, run.id));
    if (run.timer_due != never)
      ctx.cancel_timer(wake_run{run.id, run.timer_due});
    if (!has_ended(run.status)) {
      ctx.effects.emplace_back(effects::run_changed{run.id});
      release_thread(ctx, run);
      tell_family_of_deletion(ctx, run);
    }
    settle_for_deleted(ctx, run);
    if (run.sandbox_of == run.id && !run.thread)
      ctx.effects.emplace_back(effects::discard_directory{run.id});
    relist_run(ctx.rows, run, run.status, std::nullopt);
    ctx.rows.erase(keys::run(run.id));
  }
}

void erase_side_run(context& ctx, const run_id& id) {
  unlist_runs(ctx, {load_existing<run_record>(ctx.rows, keys::run(id))});
  // One by one, since there are few, and every erased range slows the store's reads.
  for (auto& [key, value] : ctx.rows.scan({key_range::with_prefix(keys::parts(id)), everything}))
    ctx.rows.erase(std::move(key));
}

void plan_retention_sweep(automation_context& automation, std::optional<duration> retention) {
  if (retention)
    arm_retention_sweep(automation, automation.ctx.now + *retention + sweep_interval(*retention));
}

void replan_retention_sweep(automation_context& automation, std::optional<duration> retention) {
  if (retention && automation.activity.last_run)
    arm_retention_sweep(automation, automation.ctx.now);
}

void handle(automation_context& automation, const sweep_expired_runs& timer) {
  auto& ctx = automation.ctx;
  const bool is_first = timer.run.stamp == instant{} && timer.run.role() == run_role::work;
  if (is_first)
    automation.activity.next_retention_sweep = never;
  const auto retention = automation.definition().retention;
  if (!retention)
    return;
  if (const run_id replies{{}, series_of(automation.id(), run_role::reply)};
      is_first && !ctx.rows.scan({keys::rows_of(replies.automation, family::run), 1}).empty())
    ctx.set_timer(sweep_expired_runs{replies, ctx.now + pause_between_sweeps});
  const auto runs = runs_from(automation, timer.run);
  std::vector<run_record> expired;
  auto& ranges = ctx.rows.batch().erased_ranges;
  bool follows_expired = false;
  for (const auto& run : runs) {
    const auto expires_at = run.ended_at.value_or(ctx.now) + *retention;
    const bool is_expired = run.ended_at && expires_at <= ctx.now;
    if (is_expired) {
      // Neighbours share one range, since every erased range slows the store's reads.
      auto parts = key_range::with_prefix(keys::parts(run.id));
      if (follows_expired)
        ranges.back().end = std::move(parts.end);
      else
        ranges.push_back(std::move(parts));
      expired.push_back(run);
    } else {
      arm_retention_sweep(automation, std::max(expires_at, ctx.now + sweep_interval(*retention)));
    }
    follows_expired = is_expired;
  }
  unlist_runs(ctx, expired);
  forget_in_threads(automation, expired);
  forget_thread_keys(automation, expired);
  if (runs.size() == runs_per_sweep && runs.back().id.stamp + *retention <= ctx.now)
    go_on_after<sweep_expired_runs>(ctx, runs.back());
}

void begin_deletion(automation_context& automation) {
  auto& ctx = automation.ctx;
  for (const auto role : roles) {
    const auto running =
        keys::index::of(run_status::running).prefix(series_of(automation.id(), role));
    for (const auto& [key, value] : ctx.rows.scan({key_range::with_prefix(running), everything}))
      ctx.effects.emplace_back(effects::abort_calls{run_id_from_bytes(key.substr(running.size()))});
  }
  if (const auto planned = automation.activity.next_retention_sweep; planned != never)
    ctx.cancel_timer(sweep_expired_runs{{{}, automation.id()}, planned});
  // The sweep can start at once, because the host refuses every later batch of a run or a watcher
  // that read the automation as alive (actors/deletion_fence.hpp).
  ctx.set_timer(sweep_deleted{{{}, automation.id()}, ctx.now});
}

void handle(automation_context& automation, const sweep_deleted& timer) {
  auto& ctx = automation.ctx;
  const auto id = automation.id();
  for (const auto role : std::span{roles}.subspan(static_cast<std::size_t>(timer.run.role()))) {
    const auto runs = runs_from(
        automation, role == timer.run.role() ? timer.run : run_id{{}, series_of(id, role)});
    unlist_runs(ctx, runs);
    for (const auto& run : runs)
      if (run.status == run_status::running)
        ctx.effects.emplace_back(effects::abort_calls{run.id});
    if (runs.size() == runs_per_sweep)
      return go_on_after<sweep_deleted>(ctx, runs.back());
  }
  if (!erase_some_threads(automation))
    return ctx.set_timer(
        sweep_deleted{{ctx.now, series_of(id, roles.back())}, ctx.now + pause_between_sweeps});
  for (auto key : {keys::automation(id), keys::activity(id), keys::trust(id), keys::watcher(id),
                   keys::notebook(id), keys::poll(id)})
    ctx.rows.erase(std::move(key));
  // An automation that never ran or got a delivery has only its versions, so it is not worth a
  // compaction.
  ctx.rows.erase(keys::rows_of(id, family::version));
  if (const auto state = keys::rows_of(id, family::state); !ctx.rows.scan({state, 1}).empty())
    ctx.rows.erase(state);
  if (automation.activity.last_stamp == instant{})
    return;
  ctx.rows.erase(keys::rows_of(id, family::run));
  for (const auto role : roles)
    ctx.rows.erase(keys::rows_of(series_of(id, role), family::run_part));
  for (const auto owned : {family::concurrency_group, family::queue, family::burst, family::seen,
                           family::delivery, family::delivery_body, family::thread_entry,
                           family::thread_key, family::check, family::once_key, family::poll_item})
    ctx.rows.erase(keys::rows_of(id, owned));
  ctx.rows.batch().reclaim_space = true;
}

} // namespace reeve
