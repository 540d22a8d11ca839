#include "runtime/run/attempts.hpp"

#include "runtime/run/approvals.hpp"
#include "runtime/run/calls.hpp"
#include "runtime/views/object_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr duration longest_backoff = std::chrono::hours{1};
/// A call that is always in flight at a crash may be its cause.
constexpr std::uint32_t most_crashes = 25;

duration backoff_after(std::uint32_t failures, duration first) {
  auto span = first;
  for (std::uint32_t doubled = 1; doubled < failures && span < longest_backoff; ++doubled)
    span = std::min(2 * span, longest_backoff);
  return span;
}

void receive_failure(const active_step& step, call_failure failure, bool by_crash) {
  step.run.mask(failure.message);
  step.note("result", object_writer{}
                          .text("error", failure.message)
                          .boolean("outcome_unknown", outcome_is_unknown(failure))
                          .finish());
  if (const auto* http = std::get_if<http_step>(&step.spec.kind))
    receive(step, *http, failure, by_crash);
  else
    receive(step, std::get<agent_step>(step.spec.kind), failure, by_crash);
}

/// Takes the first call in flight that passes the test out of flight.
template <class Test>
cursor* land(run_state& run, Test test) {
  for (auto& at : run.record.cursors) {
    if (at.step.phase == step_phase::calling && test(at.step.call)) {
      at.step.phase = step_phase::ready;
      return &at;
    }
  }
  return nullptr;
}

} // namespace

bool attempt(const active_step& step, planned_call planned) {
  auto& run = step.run;
  const auto timeout =
      std::min(step.spec.timeout.value_or(planned.default_timeout), step.at.deadline - step.time());
  auto verdict = gate{run.current_version()->definition.autonomy}.judge(
      propose(step, planned.harm, planned.action), std::move(planned.request), timeout);
  if (const auto* deny = std::get_if<gate::deny>(&verdict)) {
    step.note("verdict",
              object_writer{}.boolean("allow", false).text("reason", deny->why).finish());
    step_failed(step, error_cause::denied, deny->why);
    return false;
  }
  if (const auto* ask = std::get_if<gate::ask>(&verdict)) {
    ask_approval(step, approval_kind::step, std::move(planned.action), ask->why);
    return false;
  }
  auto& progress = step.at.step.call;
  // The token outlives a call that worked, so a further page is no further attempt.
  if (progress.token == 0)
    ++step.record().attempts;
  progress.token = ++run.record.calls;
  progress.epoch = run.now.held.epoch;
  progress.worst_cost = planned.worst_cost;
  step.at.step.phase = step_phase::calling;
  run.now.effects.emplace_back(
      effects::start_call{run.record.id, progress.token, std::get<permit>(std::move(verdict))});
  return true;
}

bool retry_or_fail(const active_step& step, setback what) {
  auto& progress = step.at.step.call;
  progress.token = 0;
  const bool spent = what.by_crash ? ++progress.crashes > most_crashes
                                   : ++progress.failures >= what.attempts_allowed;
  if (spent || step.run.stopping()) {
    const auto attempts = step.record().attempts;
    step_failed(step, what.cause,
                attempts > 1 ? fmt::format("{} (after {} attempts)", what.message, attempts)
                             : std::move(what.message));
    return false;
  }
  auto again_at = step.time();
  if (!what.by_crash) {
    again_at += std::max(backoff_after(progress.failures, step.spec.retry.backoff),
                         std::min(what.retry_after.value_or(duration{}), longest_backoff));
    step.at.step.phase = step_phase::backing_off;
    step.at.step.wake_at = again_at;
  }
  step.run.mask(what.message);
  step.note("retry", object_writer{}.text("reason", what.message).time("at", again_at).finish());
  return true;
}

void charge(const active_step& step, money cost, bool estimated, std::string_view details) {
  add_cost(step.record().cost, cost);
  add_cost(step.run.record.cost, cost);
  for (std::size_t depth = 0; depth < step.at.nest.size(); ++depth) {
    const auto& loop = step.run.steps_within(step.at.nest, depth).at(step.at.nest[depth].position);
    add_cost(step.run.edit_step(step.run.address_within(step.at.nest, depth, loop.id)).cost, cost);
  }
  step.note("charge", object_writer{}
                          .dollars("cost_usd", cost)
                          .boolean("estimated", estimated)
                          .merge(details)
                          .finish());
}

bool outcome_is_unknown(const call_failure& failure) {
  using kind = call_failure::kind;
  return failure.what == kind::lost || failure.what == kind::timed_out ||
         failure.what == kind::aborted;
}

void receive_outcome(run_state& run, const call_finished& finished) {
  auto* at = land(run, [&](const call_progress& call) { return call.token == finished.token; });
  if (at == nullptr)
    return;
  const active_step step{run, *at};
  std::visit(
      overloaded{[&](const http_response& response) {
                   receive(step, std::get<http_step>(step.spec.kind), response);
                 },
                 [&](const model_reply& reply) {
                   receive(step, std::get<agent_step>(step.spec.kind), reply);
                 },
                 [](const auto&) {},
[&](const call_failure& failure) { receive_failure(step, failure, false); }},
      finished.outcome);
}

void recover_calls(run_state& run) {
  const auto is_orphan = [&](const call_progress& call) {
    return call.epoch != run.now.held.epoch;
  };
  while (auto* at = land(run, is_orphan))
    receive_failure({run, *at},
                    {call_failure::kind::lost, "Reeve stopped while the call was in flight", true},
                    true);
}

} // namespace reeve
