#include "runtime/run/flow.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/call_room.hpp"
#include "runtime/run/child_runs.hpp"
#include "runtime/run/conditions.hpp"
#include "runtime/run/crash_loops.hpp"
#include "runtime/run/disk_room.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/scripts.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace reeve {
namespace {

/// Bounds on one decision, so that a long run shares its thread and its commits.
constexpr std::size_t moves_per_decision = 256;
constexpr std::size_t bytes_per_decision = 4 * limits::megabyte;
constexpr std::uint64_t most_work_before_steps = 30'000'000;
constexpr std::size_t most_cursors_in_light_tier = 2 * limits::each_concurrency;

/// A retry reuses the failures that the earlier run passed over, so it repeats their warnings.
void warn_again(const active_step& step, const step_record& reused) {
  if (reused.status == step_status::failed)
    warn_of_passing(step.run, {.message = reused.error, .step = step.address()});
  if (reused.status == step_status::skipped && reused.wrote)
    step.run.warn(step.address(), "its write may not have happened: " + reused.reason);
  if (reused.has_passed_failure && reused.status == step_status::succeeded &&
      reused.item_errors.size() <= std::string_view{"[]"}.size())
    step.run.warn(
        step.address(),
        "in an earlier run, a step inside it failed or was turned down, and that result stands");
  if (reused.item_errors.empty())
    return;
  for (const auto errors = stored_json(reused.item_errors); const auto& error : errors.as_array())
    warn_of_passing(step.run,
                    {.message = std::string{text_member(error, "message")},
                     .step = fmt::format("{}[{}].{}", step.address(), to_json(error.at("index")),
                                         text_member(error, "step"))});
}

/// The warning goes under the step's id, so that all items of an `each` share one.
void warn_of_edit(const active_step& step) {
  step.run.warn(step.spec.id,
                step.at.nest.empty()
                    ? "it was edited after an earlier run had finished it, and that run's result "
                      "stands; `from_step` would run it again, and the steps after it too"
                    : "it was edited after an earlier run had finished it for some items; those "
                      "keep their result, and only the others get the edit");
}

bool has_sensitive_part(const step& spec) {
  return first_step_where({&spec, 1}, [](const step& one) { return one.sensitive; }) != nullptr;
}

/// Later steps can name those inside a finished step.
void hide_inner_steps(const active_step& step) {
  std::set<std::string, std::less<>> hidden;
  for (const auto& list : step.spec.kind->lists())
    for_each_step(list.steps, [&hidden](const reeve::step& one, const std::string& /*path*/) {
      if (one.sensitive)
        hidden.insert(one.id);
    });
  const auto is_hidden = [&](std::string_view part) {
    return is_sensitive(step) || hidden.contains(part.substr(0, part.find('[')));
  };
  const auto* mark = step.spec.kind->traits().nests == nesting::branches ? "." : "[";
  for_each_carried_step(step.run, step.address() + mark,
                        [&](const std::string& address, const step_record& inner) {
                          if (!inner.sensitive && !inner.output.empty() &&
                              std::ranges::any_of(split(address, '.'), is_hidden))
                            hide_output(step.run.ctx, step.run.edit_step(address));
                        });
}

/// An edit that makes a step `sensitive` takes effect even where the earlier result stands.
void hide_if_now_sensitive(const active_step& step, const step_record& reused) {
  const bool is_hidden_now =
      is_sensitive(step) || (reused.is_outdated && has_sensitive_part(step.spec));
  if (!is_hidden_now || reused.sensitive)
    return;
  if (!reused.output.empty())
    hide_output(step.run.ctx, step.record());
  if (!step.spec.kind->lists().empty())
    hide_inner_steps(step);
}

/// Fails the step if an earlier attempt at this decision met a limit in it.
bool fails_over_limit(const active_step& step) {
  const auto& limit = step.run.ctx.over_limit;
  if (!limit || limit->address != step.address())
    return false;
  step_failed(step, error_cause::resource_limit, limit->what());
  return true;
}

/// False if the step has already ended: an earlier run finished it, or it failed.
bool begin_step(const active_step& step) {
  auto& [run, at, spec] = step;
  auto record =
      (run.record.retry_of ? run.find_step(step.address()) : std::nullopt).value_or(step_record{});
  if (record.passed) {
    step.note(entries::step_finished{.status = record.status, .reused = true});
    warn_again(step, record);
    if (record.may_have_written())
      note_write(run.record, at);
    run.record.has_left_mark |= record.has_left_mark;
    hide_if_now_sensitive(step, record);
    if (record.is_outdated)
      warn_of_edit(step);
    move_past(at, record);
    return false;
  }
  const auto traits = spec.kind->traits();
  record.status = step_status::running;
  record.started_at = step.time();
  record.is_agent = traits.is_agent;
  run.put_step(step.address(), std::move(record));
  if (++run.record.steps_begun > limits::steps_in_run) {
    step_failed(step, error_cause::step_error,
                fmt::format("a run may take at most {} steps", limits::steps_in_run));
    return false;
  }
  at.step.awaits_condition = true;
  return true;
}

/// False if the step is skipped, has failed, or waits for the result of its `if`.
bool passes_condition(const active_step& step) {
  if (const auto& tested = step.spec.condition) {
    constexpr std::string_view label = "its `if`";
    const auto data = step.data();
    const auto holds = test_condition(step, *tested, data, label);
    if (holds == false)
      skip_step(step, explain_false(*tested, data, label));
    if (holds != true)
      return false;
  }
  step.at.step.awaits_condition = false;
  const auto traits = step.spec.kind->traits();
  step.record().attempts = traits.makes_calls ? 0 : 1;
  if (!traits.is_instant)
    step.note(entries::step_started{});
  if (traits.is_execution())
    need_thread(step.run);
  return true;
}

void time_out_within_loop(const active_step& step) {
  withdraw_approval(step.run, step.at);
  const auto* outer = step.run.find_cursor([&step](const cursor& at) {
    return step.at.is_inside(at) && at.step.loop && at.step.loop->deadline <= step.at.deadline;
  });
  step_failed(step, error_cause::timeout,
              fmt::format("the `{}` around this step ran out of time",
                          outer != nullptr ? step.run.step_at(*outer).kind_name : "each"));
}

void take_step(const active_step& step, bool is_new) {
  auto& at = step.at;
  if ((is_new && !begin_step(step)) || fails_over_limit(step) ||
      (at.step.awaits_condition && !passes_condition(step)))
    return;
  // It was still waiting for a script, or for money or room, when the other branch failed.
  if (at.is_halted && !at.tool && !at.step.loop && !at.step.agent && at.step.call.last.token == 0)
    return step_failed(step, halted_error());
  // A step with open items times out only after they have ended.
  if (at.deadline <= step.time() && !at.step.loop)
    return time_out_within_loop(step);
  if ((at.tool || evaluate_once(step, step.spec.scripts)) && !waits_behind_earlier_item(step))
    runnable(step.spec).begin(step);
}

void take_next(run_state& run, cursor& at) {
  // Each move looks through all cursors, and each decision stores them all.
  if (run.record.cursors.size() > most_cursors_in_light_tier)
    leave_light_tier();
  begin_step_work();
  if (run.is_at_end(at))
    return finish_list(run, at, std::nullopt);
  if (at.is_halted && at.step.address.empty())
    return finish_list(run, at, halted_error());
  const active_step step{run, at};
  const bool is_new = at.step.address.empty();
  if (is_new)
    at.step.address = run.address_within(at.nest, at.nest.size(), step.spec.id);
  // The cursor may be gone by the time that a limit is met.
  auto address = at.step.address;
  try {
    take_step(step, is_new);
  } catch (const resource_limit& limit) {
    throw step_over_limit{limit, std::move(address), false};
  } catch (const withheld_output& needed) {
    withhold_step(
        step, fmt::format("it needs the output of {}, which a dry run does not have", needed.step));
  } catch (const missing_secret& lack) {
    step_failed(step, error_cause::not_configured, lack.what());
  } catch (const unusable_value& why) {
    step_failed(step, error_cause::step_error, why.what());
  }
}

cursor* next_ready(run_state& run) {
  release_unused_holds(run);
  if (run.ctx.lease.draining)
    return nullptr;
  auto* at = run.first_in(step_phase::ready);
  if (at == nullptr)
    at = wake_for_room(run);
  return awaits_turn(run.record) ? nullptr : at;
}

bool should_yield(const run_state& run, std::size_t moves) {
  if (run.takes_no_step)
    return true;
  // A decision can fail only one step for a limit, so it goes no further than that.
  if (const auto& limit = run.ctx.over_limit)
    return moves > 0 || limit->is_in_result;
  // A step needs all its memory, so it shares no decision with a large result or approval.
  if (moves == 0 && work_spent_in_step() > most_work_before_steps)
    return true;
  return moves == moves_per_decision ||
         (moves > 0 && (has_worked_enough() || run.pending_bytes() > bytes_per_decision));
}

void take_ready_steps(run_state& run) {
  // An interrupted decision starts over at a later time, and then finds the clock run out.
  if (const auto& clock = run.record.wall_clock; clock.since)
    interrupt_work_after(clock.reaches(run.version().definition.budget.wall_clock) - run.ctx.now);
  for (std::size_t moves = 0; auto* at = next_ready(run); ++moves) {
    if (puts_off_for_room(run, *at))
      return;
    if (should_yield(run, moves)) {
      run.ctx.effects.emplace_back(effects::resume{run.record.id});
      return;
    }
    take_next(run, *at);
  }
  // A run that is held back after a crash must not be blamed for the next one while it lacks room.
  if (const auto* at = run.first_in(step_phase::ready); at != nullptr && !run.ctx.lease.draining)
    puts_off_for_room(run, *at);
}

} // namespace

void advance(run_state& run) {
  // After either of these, the steps of `on_failure` may be next.
  if (run.stopping())
    end_when_quiet(run);
  else
    check_stored_bytes(run);
  if (run.stopping())
    return;
  take_ready_steps(run);
  lend_money(run);
}

void wake(run_state& run) {
  check_clocks(run);
  const auto is_due = [&](const cursor& at) {
    return !run.stopping() && at.next_wake() <= run.ctx.now;
  };
  while (auto* at = run.find_cursor(is_due)) {
    const active_step step{run, *at};
    if (at->step.phase == step_phase::awaiting_child) {
      stop_child_of(run, *at, "the step that called it ran out of time");
    } else if (at->deadline < at->step.wake_at || is_queued(at->step.phase)) {
      time_out_within_loop(step);
    } else if (at->step.phase == step_phase::awaiting_approval) {
      escalate_or_expire(step);
    } else if (at->step.phase == step_phase::backing_off) {
      at->step.phase = step_phase::ready;
      at->step.wake_at = never;
    } else {
      runnable(step.spec).on_wake(step);
    }
  }
}

} // namespace reeve
