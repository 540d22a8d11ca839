#include "runtime/run/lifecycle.hpp"

#include "runtime/access/admin_rights.hpp"
#include "runtime/access/needs.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Today's version counts too, since its controls bind the run.
std::optional<run_error> fault_in_definition(run_state& run) {
  for (const auto* version : {&run.current_version(), &run.version()})
    if (!version->fault.empty())
      return run_error{error_cause::not_configured,
                       version == &run.current_version()
                           ? no_longer_valid("the automation", version->fault)
                           : "the version that this run began with no longer validates, so retry "
                             "it on today's: " +
                                 version->fault};
  return std::nullopt;
}

std::optional<run_error> why_it_cannot_work(run_state& run) {
  if (auto fault = fault_in_definition(run))
    return fault;
  if (const auto& fault = run.workspace.settings.fault; !fault.empty())
    return run_error{error_cause::not_configured,
                     no_longer_valid("a setting of the workspace", fault)};
  const auto& version = run.version();
  if (version.definition.steps.empty())
    return run_error{error_cause::no_prompt,
                     "this automation is a draft: give it a `prompt` or `steps`"};
  if (const auto lacks = unmet(run.workspace, version.references, version.by_admin); !lacks.empty())
    return run_error{error_cause::not_configured, lacks.front().message};
  if (run.record.id.role() == run_role::work)
    if (const auto forbidden = forbidden_calls(run.workspace, version.definition,
                                               run.record.automation, version.by_admin);
        !forbidden.empty())
      return run_error{error_cause::not_configured, forbidden.front().message};
  if (run.workspace.record.out_of_credit)
    return run_error{error_cause::credits_exhausted,
                     "the workspace has no credit left; the operator can add to `credits_usd`"};
  if (const auto& seat = run.record.thread; seat && seat->id.automation != run.record.id.owner()) {
    const auto* creator = run.creator();
    if (creator == nullptr || creator->role < member_role::member)
      return run_error{error_cause::not_configured,
                       "the automation's creator is no longer a member who may use the thread that "
                       "`thread` names"};
  }
  return std::nullopt;
}

std::string reason_for_child(const run_state& run) {
  return fmt::format("the run that called it, {}, {}", to_string(run.record.id),
                     run.record.failing ? "has failed" : "was cancelled");
}

void abort_calls_and_end(run_state& run, run_error why) {
  run.record.error = std::move(why);
  if (!run.has_open_call())
    return end_when_quiet(run);
  for (auto& at : run.record.cursors) {
    withdraw_approval(run, at);
    stop_child_of(run, at, reason_for_child(run));
  }
  run.ctx.effects.emplace_back(effects::abort_calls{run.record.id});
}

void close_cursors(run_state& run) {
  auto& record = run.record;
  // Without its steps, open calls can be charged only as a deleted run's are.
  const bool has_steps = record.cursors.empty() || !run.version().definition.steps.empty();
  if (!has_steps) {
    settle_for_deleted(run.ctx, record);
    record.holds.clear();
  }
  // Items and tool calls come after their step, and should close before it.
  for (auto at = record.cursors.rbegin(); at != record.cursors.rend(); ++at) {
    withdraw_approval(run, *at);
    // Only an abandoned run ends without waiting for its calls.
    if (at->step.phase == step_phase::calling) {
      if (has_steps) {
        mark_as_made({run, *at});
        charge_estimate({run, *at});
      } else if (const auto& address = at->step.address; at->step.call.last.is_write()) {
        run.edit_step(address).wrote = true;
        if (at->tool)
          run.edit_step(address.substr(0, address.rfind('['))).wrote = true;
      }
      run.edit_step(at->step.address).outcome_unknown = true;
    }
    if (at->step.phase == step_phase::evaluating)
      run.ctx.effects.emplace_back(effects::abort_calls{record.id});
    if (at->step.child) {
      stop_child_of(run, *at, reason_for_child(run));
      run.edit_step(at->step.address).wrote = true;
      note_write(record, *at);
    }
    if (has_steps && at->step.has_items)
      give_up_items({run, *at});
    if (!at->step.address.empty())
      close_step(run, at->step.address,
                 record.failing ? step_status::failed : step_status::cancelled);
  }
  record.cursors.clear();
  release_unused_holds(run);
}

} // namespace

void begin_run(run_state& run) {
  run.record.status = run_status::running;
  run.record.started_at = std::max(run.ctx.now, run.record.id.stamp);
  run.note({}, entries::run_started{});
  if (auto error = why_it_cannot_work(run)) {
    run.record.thread.reset();
    return end_run(run, run_status::failed, std::move(error));
  }
  run.record.cursors.emplace_back();
  if (run.record.thread)
    ask_to_enter(run);
}

void stop_run(run_state& run, run_error why) {
  if (run.has_open_call())
    run.note({}, entries::cancel_requested{why.message});
  run.record.status = run_status::pending_cancel;
  run.record.failing = false;
  abort_calls_and_end(run, std::move(why));
}

void fail_run(run_state& run, run_error why) {
  run.record.failing = true;
  abort_calls_and_end(run, std::move(why));
}

void end_when_quiet(run_state& run) {
  if (run.has_open_call())
    return;
  if (run.record.failing)
    end_in_failure(run, run.record.error.value());
  else
    end_run(run, run_status::cancelled, run.record.error);
}

void end_run(run_state& run, run_status status, std::optional<run_error> error) {
  auto& record = run.record;
  close_cursors(run);
  release_thread(run.ctx, record);
  if (record.failure) {
    if (error)
      run.warn(error->step, "the steps of `on_failure` did not finish: " + error->message);
    status = run_status::failed;
    error = record.failure;
  }
  record.status = status;
  record.failing = false;
  record.error = std::move(error);
  record.ended_at = std::max(run.ctx.now, record.id.stamp);
  run.note({},
           entries::run_finished{.status = status, .error = record.error, .cost_usd = record.cost});
}

void end_in_failure(run_state& run, run_error why) {
  constexpr duration more_time = std::chrono::minutes{5};
  auto& record = run.record;
  const auto& definition = run.version().definition;
  if (!definition.has_on_failure || record.failure)
    return end_run(run, run_status::failed, std::move(why));
  close_cursors(run);
  if (record.thread && record.thread->entry == 0) {
    release_thread(run.ctx, record);
    record.thread.reset();
  }
  record.status = run_status::running;
  record.failing = false;
  record.error.reset();
  record.failure = std::move(why);
  for (const auto& [clock, limit] : {std::pair{&record.wall_clock, definition.budget.wall_clock},
                                     std::pair{&record.execution, definition.budget.execution}}) {
    clock->set_running(false, run.ctx.now);
    clock->used = std::min(clock->used, limit) - more_time;
  }
  record.cursors.push_back({.position = static_cast<std::uint32_t>(definition.own_steps())});
}

void check_clocks(run_state& run) {
  auto& record = run.record;
  if (record.cursors.empty())
    return;
  if (auto fault = fault_in_definition(run)) {
    run.ctx.effects.emplace_back(effects::abort_calls{record.id});
    record.failing = true;
    return end_run(run, run_status::failed, std::move(fault));
  }
  if (run.stopping())
    return;
  // Time during which Reeve was down is not execution time, and nobody knows when that began.
  if (run.find_cursor([&](const cursor& at) { return awaits_lost_call(run, at); }) != nullptr)
    record.execution.since.reset();
  const auto& budget = run.version().definition.budget;
  const auto out_of = [&](error_cause cause, std::string_view key, duration limit) {
    fail_run(run,
             {cause,
              fmt::format("the run used up its `budget.{}` of {}; raise it to give runs longer",
                          key, format_duration(limit)),
              record.cursors.back().step.address});
  };
  if (record.wall_clock.reaches(budget.wall_clock) <= run.ctx.now)
    out_of(error_cause::wall_clock_cap, "wall_clock", budget.wall_clock);
  else if (record.execution.reaches(budget.execution) <= run.ctx.now)
    out_of(error_cause::timeout, "execution", budget.execution);
}

duration time_left(run_state& run, const cursor& at) {
  // The margin makes sure that the clock has run out when the call times out, despite rounding.
  constexpr duration margin = std::chrono::milliseconds{20};
  const auto left_on = [&](stopwatch clock, duration limit) {
    clock.set_running(false, run.ctx.now);
    return std::max(limit - clock.used, duration{}) + margin;
  };
  const auto& budget = run.version().definition.budget;
  const auto wall = left_on(run.record.wall_clock, budget.wall_clock);
  return run.is_execution(at) ? std::min(wall, left_on(run.record.execution, budget.execution))
                              : wall;
}

} // namespace reeve
