#include "runtime/run/crash_loops.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/backoff.hpp"
#include "runtime/run/lifecycle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace reeve {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t crashes_of_a_suspect = 3;
/// A run that gets further this long after it was resumed has its crashes forgotten.
constexpr duration healthy_spell = 30s;

/// A turn ends after this long if the run only waits for a call. It doubles with each further
/// crash, in case the call itself takes a while to do its harm.
constexpr duration shortest_turn = 125ms;
constexpr duration longest_turn = 2s;
/// How long the node must live without the run before its turn, by the crashes that the run has had
/// alone. The three turns do not overlap, so a machine that always dies at the same age cannot die
/// in all of them. One more such crash than the last has, and the run fails.
constexpr std::array<duration, 3> rests{0s, 2s, 5s};

bool is_suspect(const crash_history& crashes) {
  return crashes.in_a_row >= crashes_of_a_suspect;
}

bool has_cursor_in(run_state& run, step_phase phase) {
  // A run that waits for room on the disk is ready for nothing.
  return run.first_in(phase) != nullptr && !(phase == step_phase::ready && run.is_put_off);
}

duration turn_length(const crash_history& crashes) {
  return crashes.times_alone > 0
             ? longest_turn
             : doubled(shortest_turn, crashes.in_a_row - crashes_of_a_suspect, longest_turn);
}

duration rest_left(const crash_history& crashes, instant now) {
  const auto rest = rests.at(std::min<std::size_t>(crashes.times_alone, rests.size() - 1));
  return std::clamp(crashes.resumed_at + rest - now, duration{}, rest);
}

void forget_crashes_alone(crash_history& crashes) {
  crashes.times_alone = 0;
  crashes.was_on_reply = false;
}

bool has_call_from(run_state& run, std::uint64_t epoch) {
  return run.find_cursor([epoch](const cursor& at) {
    return at.step.phase == step_phase::calling && at.step.call.last.epoch == epoch;
  }) != nullptr;
}

void fail_for_crashes(run_state& run) {
  const auto* at = run.find_cursor([](const cursor& one) {
    return one.step.phase == step_phase::calling || one.step.phase == step_phase::ready;
  });
  const auto& crashes = run.record.crashes;
  run.record.failing = true;
  end_run(run, run_status::failed,
          run_error{error_cause::resource_limit,
                    fmt::format("Reeve crashed {} times in a row while this run was at work, and "
                                "{} times it had resumed the run alone; it is not resumed again",
                                crashes.in_a_row, crashes.times_alone),
                    at != nullptr ? at->step.address : ""});
}

/// The turn lasts through an exchange with a ledger or a thread, since a call comes next.
bool has_use_for_turn(run_state& run) {
  return is_suspect(run.record.crashes) && !run.ctx.lease.draining && !run.stopping() &&
         std::ranges::any_of(std::array{step_phase::ready, step_phase::calling,
                                        step_phase::reserving, step_phase::entering,
                                        step_phase::evaluating},
                             [&](step_phase phase) { return has_cursor_in(run, phase); });
}

void plan_turns(run_state& run) {
  auto& crashes = run.record.crashes;
  auto& planned = run.ctx.effects;
  for (auto& one : planned)
    if (auto* call = std::get_if<effects::start_call>(&one))
      call->turn_for_reply = turn_length(crashes);
  if (crashes.turn == solo_turn::none && has_use_for_turn(run) &&
      has_cursor_in(run, step_phase::ready))
    planned.emplace_back(
        effects::want_turn{run.record.id, rest_left(crashes, run.ctx.now), turn_length(crashes)});
}

} // namespace

void notice_takeover(run_state& run) {
  auto& crashes = run.record.crashes;
  if (crashes.epoch == run.ctx.lease.epoch)
    return;
  // The last owner still has the run's calls, so it has not crashed.
  if (has_call_from(run, crashes.epoch) &&
      run.ctx.node.carried().includes({run.ctx.lease.shard, crashes.epoch})) {
    crashes.turn = solo_turn::none;
    return;
  }
  // A step that crashes the node would take this decision with it, and so never be counted.
  run.takes_no_step = true;
  const auto turn = std::exchange(crashes.turn, solo_turn::none);
  if (crashes.is_at_work && ++crashes.in_a_row == crashes_of_a_suspect)
    run.note({}, entries::waiting{.reason = "Reeve crashed three times in a row, so the runs that "
                                            "were at work resume one at a time"});
  if (crashes.in_a_row > 0)
    crashes.resumed_at = run.ctx.now;
  if (turn == solo_turn::none)
    return;
  crashes.was_on_reply |= turn == solo_turn::for_reply;
  if (++crashes.times_alone >= rests.size())
    fail_for_crashes(run);
}

bool awaits_turn(const run_record& run) {
  return is_suspect(run.crashes) && run.crashes.turn == solo_turn::none;
}

void handle(run_state& run, const begin_turn& turn) {
  if (!has_use_for_turn(run) || (!turn.is_for_reply && !has_cursor_in(run, step_phase::ready)))
    return run.ctx.refuse(response_code::conflict, "This run needs no turn.");
  run.record.crashes.turn = turn.is_for_reply ? solo_turn::for_reply : solo_turn::for_steps;
  run.takes_no_step = true;
}

void handle(run_state& run, const end_turn& /*turn*/) {
  auto& crashes = run.record.crashes;
  // A script's results are only in memory, so they could not wait for another turn.
  if (has_cursor_in(run, step_phase::evaluating))
    return;
  // The node has outlived the start of the call, which says nothing of its reply.
  if (std::exchange(crashes.turn, solo_turn::none) != solo_turn::none && !crashes.was_on_reply &&
      has_cursor_in(run, step_phase::calling))
    forget_crashes_alone(crashes);
}

void note_progress(run_state& run) {
  auto& crashes = run.record.crashes;
  forget_crashes_alone(crashes);
  if (std::chrono::abs(run.ctx.now - crashes.resumed_at) >= healthy_spell)
    crashes.in_a_row = 0;
}

void update_crash_history(run_state& run) {
  auto& crashes = run.record.crashes;
  const auto& lease = run.ctx.lease;
  // A suspect stays one, since shards are handed over whenever a crashed node comes back.
  if (lease.draining && !is_suspect(crashes))
    crashes.in_a_row = 0;
  if (crashes.turn != solo_turn::none && !has_use_for_turn(run)) {
    crashes.turn = solo_turn::none;
    run.ctx.effects.emplace_back(effects::give_up_turn{run.record.id});
  }
  if (is_suspect(crashes))
    plan_turns(run);
  crashes.epoch = lease.epoch;
  crashes.is_at_work =
      !lease.draining && (has_call_from(run, lease.epoch) ||
                          (has_cursor_in(run, step_phase::ready) && !awaits_turn(run.record)));
}

} // namespace reeve
