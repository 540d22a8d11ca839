#include "runtime/run/nested_lists.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/rows/scanning.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// A write in doubt must still be settled, and an agent may be halfway through its work.
bool only_waits(run_state& run, const cursor& at) {
  if (at.step.phase != step_phase::awaiting_approval)
    return at.step.phase == step_phase::sleeping || at.step.phase == step_phase::awaiting_event;
  const auto key = keys::approval({at.step.approval_stamp, run.record.id});
  return load_existing<approval_record>(run.ctx.rows, key).kind == approval_kind::step;
}

} // namespace

loop_progress& open_loop(const active_step& step, std::uint32_t total) {
  const auto limit = step.spec.timeout ? step.time() + *step.spec.timeout : never;
  return step.at.step.loop.emplace(
      loop_progress{.total = total, .deadline = std::min(limit, step.at.deadline)});
}

void open_list(const active_step& step, std::uint32_t index) {
  auto& loop = step.at.step.loop.value();
  auto nest = step.at.nest;
  nest.push_back({step.at.position, index});
  ++loop.open;
  step.at.step.phase = step_phase::looping;
  step.run.record.cursors.push_back(
      {.nest = std::move(nest), .deadline = loop.deadline, .is_halted = step.at.is_halted});
}

bool has_room_for_list(const active_step& step) {
  // Nested loops multiply their concurrency.
  constexpr std::size_t most_cursors = 1000;
  return step.at.step.loop.value().open == 0 || step.run.record.cursors.size() < most_cursors;
}

void close_list(const active_step& step, const cursor& inner) {
  --step.at.step.loop.value().open;
  step.at.step.phase = step_phase::ready;
  if (inner.has_passed_failure)
    step.at.has_passed_failure = step.record().has_passed_failure = true;
  if (inner.lacks_output)
    step.record().withheld = true;
  step.run.record.cursors.remove_if([&inner](const cursor& at) { return &at == &inner; });
}

stored_value last_output_of(run_state& run, const cursor& inner) {
  if (inner.last_output.empty())
    return {"null"};
  auto last = run.find_step(inner.last_output).value();
  return {std::move(last.output), std::move(last.sealed_output)};
}

void for_each_carried_step(
    run_state& run, std::string_view prefix,
    const std::function<void(const std::string&, const step_record&)>& visit) {
  if (!run.record.retry_of)
    return;
  // This run's own rows may not be in its batch yet, so the earlier run's give the addresses.
  const auto start = keys::part(*run.record.retry_of, keys::run_part::step);
  for_each_row(run.ctx.rows, key_range::with_prefix(start + std::string{prefix}),
               [&](const row& stored) {
                 const auto address = stored.key.substr(start.size());
                 if (const auto carried = run.find_step(address))
                   visit(address, *carried);
               });
}

void note_branch(const active_step& step, std::string_view name,
                 const std::vector<reeve::step>& steps) {
  json::array ids;
  for (const auto& one : steps)
    ids.emplace_back(one.id);
  step.note(entries::branch_started{.branch = name, .steps = to_json(ids)});
}

void check_calls_in(const active_step& step, std::uint32_t index) {
  cursor trial{.nest = step.at.nest, .step = {.address = step.address()}};
  trial.nest.push_back({step.at.position, index});
  for (; !step.run.is_at_end(trial); ++trial.position) {
    const active_step inner{step.run, trial};
    try {
      if (holds_already(inner.spec.condition, inner.data()) == true)
        runnable(inner.spec).check_call(inner);
    } catch (const withheld_output&) { // NOLINT(bugprone-empty-catch)
      // The gate checks it when its turn comes.
    } catch (unfit_change& unfit) {
      auto& message = unfit.faults.front().message;
      message = fmt::format("in step {}: {}", inner.spec.id, message);
      throw;
    }
  }
}

std::optional<bool> holds_already(const std::optional<condition>& tested, const run_scope& data) {
  if (!tested)
    return true;
  const auto holds = tested->test ? tested->test->decide(data) : fault{};
  return holds ? std::optional{*holds} : std::nullopt;
}

void halt_lists(const active_step& step) {
  auto& run = step.run;
  for (auto& at : run.record.cursors) {
    if (!at.is_inside(step.at))
      continue;
    at.is_halted = true;
    if (!only_waits(run, at))
      continue;
    withdraw_approval(run, at);
    give_up_items({run, at});
    close_step(run, at.step.address, step_status::cancelled);
    at.step = {};
  }
}

run_error halted_error() {
  return {error_cause::cancelled, "a branch beside it has failed"};
}

} // namespace reeve
