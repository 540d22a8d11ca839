#include "runtime/run/flow.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/calls.hpp"
#include "runtime/run/loops.hpp"
#include "runtime/run/waits.hpp"
#include "runtime/views/object_writer.hpp"
#include "runtime/views/runs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Bounds on one decision, so that a long run shares its thread and its commits.
constexpr std::size_t moves_per_decision = 256;
constexpr std::size_t bytes_per_decision = 4 * limits::megabyte;
constexpr std::size_t longest_error = 4000;

bool nests_within(const json::value& value, std::size_t depth) {
  if (!value.is_structured())
    return true;
  if (depth == 0)
    return false;
  if (const auto* items = value.if_array())
    return std::all_of(items->begin(), items->end(),
                       [&](const auto& item) { return nests_within(item, depth - 1); });
  return std::all_of(value.get_object().begin(), value.get_object().end(),
                     [&](const auto& entry) { return nests_within(entry.value(), depth - 1); });
}

result<std::string> output_text(const json::value& output) {
  if (!nests_within(output, max_output_depth))
    return fault{fmt::format("the output nests deeper than {} levels", max_output_depth)};
  auto text = to_json(output);
  if (text.size() > limits::body_bytes)
    return fault{output_too_large()};
  return text;
}

void close_step(run_state& run, const std::string& address, step_status status,
                object_writer details = {}) {
  auto& record = run.edit_step(address);
  record.status = status;
  record.ended_at = run.now.now;
  details.text("status", name_of(status));
  if (!record.error.empty())
    details.text("error", record.error);
  run.note("step_finished", address, details.finish());
}

void move_past(cursor& at, const step_record& record) {
  if (!record.output.empty())
    at.last_output = at.step.address;
  at.step = {};
  ++at.position;
}

void pass(const active_step& step) {
  auto& record = step.record();
  record.passed = true;
  move_past(step.at, record);
}

void succeed(run_state& run, const cursor& top) {
  run.record.output_address = top.last_output;
  if (const auto& output = run.version().definition.output) {
    const auto value = output->render(run_scope{run, {}});
    auto text = value ? output_text(*value) : value.error();
    if (!text)
      return end_run(run, run_status::failed,
                     run_error{error_cause::step_error, "output: " + text.error().message});
    run.record.output_address = output_row_address;
    run.put_step(run.record.output_address,
                 {.status = step_status::succeeded, .output = *std::move(text)});
  }
  end_run(run, run_status::succeeded, std::nullopt);
}

/// The cursor has reached the end of its list, or failed on the way.
void finish_list(run_state& run, cursor& at, std::optional<run_error> error) {
  at.step = {};
  if (!at.nest.empty())
    finish_item(run, at, std::move(error));
  else if (error)
    end_run(run, run_status::failed, std::move(error));
  else
    succeed(run, at);
}

/// False if the step needs no more: an earlier run finished it, it is skipped, or it cannot begin.
bool begin_step(const active_step& step) {
  auto& [run, at, spec] = step;
  at.step.address = run.address_within(at.nest, at.nest.size(), spec.id);
  auto record =
      (run.record.retry_of ? run.find_step(step.address()) : std::nullopt).value_or(step_record{});
  if (record.passed) {
    step.note(
        "step_finished",
        object_writer{}.text("status", name_of(record.status)).boolean("reused", true).finish());
    move_past(at, record);
    return false;
  }
  record.status = step_status::running;
  record.started_at = step.time();
  const bool calls_out =
      std::holds_alternative<http_step>(spec.kind) || std::holds_alternative<agent_step>(spec.kind);
  record.attempts = calls_out ? 0 : 1;
  run.put_step(step.address(), std::move(record));
  if (++run.record.steps_begun > limits::steps_in_run) {
    step_failed(step, error_cause::step_error,
                fmt::format("a run may take at most {} steps", limits::steps_in_run));
    return false;
  }
  if (spec.condition && !spec.condition->matches(step.data())) {
    step.record().attempts = 0;
    skip_step(step, spec.condition->explain(step.data()));
    return false;
  }
  if (!std::holds_alternative<set_step>(spec.kind) && !std::holds_alternative<fail_step>(spec.kind))
    step.note("step_started");
  return true;
}

void take(const active_step& step, const gate_step& /*gate*/) {
  if (is_cleared(step, "gate"))
    finish_step_with_text(step, {});
}

void take(const active_step& step, const set_step& set) {
  const auto value = set.value.render(step.data());
  if (succeeded(step, value) && is_cleared(step, "set", "value", &*value))
    finish_step(step, *value);
}

void take(const active_step& step, const fail_step& fail) {
  auto message = fail.message.render_text(step.data());
  if (succeeded(step, message) && is_cleared(step, "fail"))
    step_failed(step, error_cause::step_error, *std::move(message));
}

void time_out_within_loop(const active_step& step) {
  withdraw_approval(step.run, step.at);
  step_failed(step, error_cause::timeout, "the `each` around this step ran out of time");
}

void take_next(run_state& run, cursor& at) {
  if (at.position == run.steps_within(at.nest, at.nest.size()).size())
    return finish_list(run, at, std::nullopt);
  const active_step step{run, at};
  if (at.step.address.empty() && !begin_step(step))
    return;
  // An open loop has to see its items out first.
  if (at.deadline <= step.time() && !at.step.loop)
    return time_out_within_loop(step);
  std::visit([&](const auto& kind) { take(step, kind); }, step.spec.kind);
}

template <class Test>
cursor* first_cursor(run_state& run, Test test) {
  const auto found = std::find_if(run.record.cursors.begin(), run.record.cursors.end(), test);
  return found == run.record.cursors.end() ? nullptr : &*found;
}

cursor* first_in(run_state& run, step_phase phase) {
  return first_cursor(run, [phase](const cursor& at) { return at.step.phase == phase; });
}

} // namespace

active_step::active_step(run_state& owner, cursor& place)
    : run(owner), at(place),
      spec(owner.steps_within(place.nest, place.nest.size()).at(place.position)) {}

void active_step::note(std::string type, std::string details) const {
  run.note(std::move(type), address(), std::move(details));
}

std::string output_too_large() {
  return fmt::format("the output is larger than the limit of {} MB",
                     limits::body_bytes / limits::megabyte);
}

void begin_run(run_state& run) {
  run.record.status = run_status::running;
  run.record.started_at = std::max(run.now.now, run.record.id.stamp);
  run.note("run_started", {});
  const auto& version = run.version();
  if (version.definition.steps.empty())
    return end_run(run, run_status::failed,
                   run_error{error_cause::no_prompt,
                             "this automation is a draft: give it a `prompt` or `steps`"});
  if (const auto unmet = run.now.workspaces->unmet(run.record.workspace, version.references);
      !unmet.empty())
    return end_run(run, run_status::failed,
                   run_error{error_cause::not_configured, unmet.front().message});
  run.record.cursors.emplace_back();
}

void advance(run_state& run) {
  if (run.stopping()) {
    if (first_in(run, step_phase::calling) == nullptr)
      end_run(run, run_status::cancelled, run.record.error);
    return;
  }
  if (run.now.held.draining)
    return;
  for (std::size_t moves = 0; auto* at = first_in(run, step_phase::ready); ++moves) {
    if (moves == moves_per_decision || (moves > 0 && run.pending_bytes() > bytes_per_decision)) {
      run.now.effects.emplace_back(effects::resume{run.record.id});
      return;
    }
    take_next(run, *at);
  }
}

void wake(run_state& run) {
  const auto is_due = [&](const cursor& at) {
    return !run.stopping() && at.next_wake() <= run.now.now;
  };
  while (auto* at = first_cursor(run, is_due)) {
    const active_step step{run, *at};
    if (at->deadline < at->step.wake_at) {
      time_out_within_loop(step);
    } else if (at->step.phase == step_phase::awaiting_approval) {
      expire_approval(step);
    } else if (at->step.phase == step_phase::backing_off) {
      at->step.phase = step_phase::ready;
      at->step.wake_at = never;
    } else {
      end_wait(step);
    }
  }
}

void stop_run(run_state& run, run_error why) {
  if (first_in(run, step_phase::calling) == nullptr)
    return end_run(run, run_status::cancelled, std::move(why));
  run.note("cancel_requested", {}, object_writer{}.text("reason", why.message).finish());
  run.record.status = run_status::pending_cancel;
  run.record.error = std::move(why);
  for (auto& at : run.record.cursors)
    withdraw_approval(run, at);
  run.now.effects.emplace_back(effects::abort_calls{run.record.id});
}

void end_run(run_state& run, run_status status, std::optional<run_error> error) {
  auto& record = run.record;
  // Items come after their `each`, and should close before it.
  for (auto at = record.cursors.rbegin(); at != record.cursors.rend(); ++at) {
    withdraw_approval(run, *at);
    // Only an abandoned run ends without waiting for its calls.
    if (at->step.phase == step_phase::calling)
      run.edit_step(at->step.address).outcome_unknown = true;
    if (!at->step.address.empty())
      close_step(run, at->step.address, step_status::cancelled);
  }
  record.cursors.clear();
  record.status = status;
  record.error = std::move(error);
  record.ended_at = std::max(run.now.now, record.id.stamp);
  run.note("run_finished", {},
           object_writer{}
               .text("status", name_of(status))
               .raw("error", view_error(record.error))
               .dollars("cost_usd", record.cost)
               .finish());
}

void finish_step(const active_step& step, const json::value& output) {
  auto text = output_text(output);
  if (succeeded(step, text))
    finish_step_with_text(step, *std::move(text));
}

void finish_step_with_text(const active_step& step, std::string output) {
  step.record().output = std::move(output);
  close_step(step.run, step.address(), step_status::succeeded);
  pass(step);
}

void skip_step(const active_step& step, std::string_view reason) {
  close_step(step.run, step.address(), step_status::skipped,
             object_writer{}.text("reason", reason));
  pass(step);
}

void step_failed(const active_step& step, error_cause cause, std::string message) {
  step.run.mask(message);
  step_failed(step, {cause, shorten(to_valid_utf8(message), longest_error), step.address()});
}

void step_failed(const active_step& step, run_error error) {
  step.record().error =
      error.step == step.address() ? error.message : error.step + ": " + error.message;
  if (step.run.stopping()) {
    close_step(step.run, step.address(), step_status::cancelled);
    step.at.step = {};
    return;
  }
  close_step(step.run, step.address(), step_status::failed);
  // What a rule refused is not an error that a definition may wave through.
  if (step.spec.continue_on_error && error.cause != error_cause::denied)
    pass(step);
  else
    finish_list(step.run, step.at, std::move(error));
}

} // namespace reeve
