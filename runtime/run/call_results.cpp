#include "runtime/run/call_results.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/calls/failures.hpp"
#include "runtime/calls/spooled_replies.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/disk_room.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/judge.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/tool_listings.hpp"
#include "runtime/run/writes_in_doubt.hpp"

#include <utility>

namespace reeve {
namespace {

constexpr const char* stopped_in_flight = "Reeve stopped while the call was in flight";

void hand_to_caller(const active_step& step, const call_outcome& outcome) {
  switch (step.progress().last.purpose) {
  case call_purpose::action:
  case call_purpose::model:
    return runnable(step.spec).on_result(step, outcome);
  case call_purpose::judge:
    return receive_verdict(step, outcome);
  case call_purpose::listing:
    return receive_listing(step, outcome);
  }
}

void end_call(const active_step& step, const call_outcome& outcome) {
  step.at.step.phase = step_phase::ready;
  const auto* failure = std::get_if<call_failure>(&outcome);
  if (failure == nullptr)
    return hand_to_caller(step, outcome);
  auto masked = *failure;
  masked.message = masked_failure(step, failure->message);
  step.note(
      entries::result{.error = masked.message, .outcome_unknown = outcome_is_unknown(masked)});
  hand_to_caller(step, std::move(masked));
}

void end_call_with_spooled(const active_step& step, const call_outcome& outcome) {
  // Nothing would use the reply, and reading a hundred large ones would hold up a cancel.
  if (step.run.stopping() && step.progress().last.is_read())
    end_call(step, call_failure{call_failure::kind::aborted,
                                "the run was stopped before the reply was read"});
  else
    end_call(step, unspooled(outcome));
}

/// For a call that its node has cut short. One that never left is no attempt.
call_failure note_cut(const active_step& step, call_failure failure) {
  auto& progress = step.progress();
  progress.last.was_cut = true;
  const bool has_left = failure.what != call_failure::kind::not_sent;
  if (!has_left && !progress.last.prepares())
    progress.in_attempt = true;
  failure.message = has_left ? stopped_in_flight : "Reeve stopped before the call had left";
  return failure;
}

/// The reply cannot be read, so it does not tell whether a write was made.
void fail_over_limit(const active_step& step, const resource_limit& limit) {
  step.at.step.phase = step_phase::ready;
  if (step.progress().last.is_write())
    mark_as_unknown(step);
  charge_estimate(step);
  step_failed(step, error_cause::resource_limit, limit.what());
}

} // namespace

void receive_outcome(run_state& run, const call_finished& finished) {
  const auto awaits_it = [&](const cursor& at) {
    return at.step.phase == step_phase::calling && at.step.call.last.token == finished.token;
  };
  auto* at = run.find_cursor(awaits_it);
  if (at == nullptr)
    return;
  // An outcome that another node has brought counts as any other.
  if (std::exchange(at->step.call.last.epoch, run.ctx.lease.epoch) != run.ctx.lease.epoch)
    run.wake_calls_in_line();
  if (at->step.call.last.in_sandbox && !at->tool) // One may wait for the working directory.
    run.wake_calls_in_line();
  if (const auto* failure = std::get_if<call_failure>(&finished.outcome);
      failure != nullptr && finished.was_cut)
    return end_call({run, *at}, note_cut({run, *at}, *failure));
  if (const auto& limit = run.ctx.over_limit; limit && limit->is_in_result)
    return fail_over_limit({run, *at}, *limit);
  if (must_drop_result(run))
    return fail_over_limit({run, *at}, resource_limit{"the disk had no room for its result"});
  auto address = at->step.address;
  try {
    if (is_spooled(finished.outcome))
      end_call_with_spooled({run, *at}, finished.outcome);
    else
      end_call({run, *at}, finished.outcome);
  } catch (const resource_limit& limit) {
    throw step_over_limit{limit, std::move(address), true};
  }
}

void recover_calls(run_state& run) {
  while (auto* at =
             run.find_cursor([&](const cursor& one) { return awaits_lost_call(run, one); })) {
    run.wake_calls_in_line();
    end_call({run, *at}, call_failure{call_failure::kind::lost, stopped_in_flight, true});
  }
  // The shard's last owner may have ended before it told the node that carries the calls.
  if (run.stopping() && run.first_in(step_phase::calling) != nullptr)
    run.ctx.effects.emplace_back(effects::abort_calls{run.record.id});
}

} // namespace reeve
