#include "runtime/run/step_endings.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/nested_lists.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/scripts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace reeve {
namespace {

constexpr std::size_t longest_error = 4000;

result<stored_value> output_text(run_state& run, const guarded_value& output) {
  if (!nests_within(output.value, max_output_depth))
    return fault{fmt::format("the output nests deeper than {} levels", max_output_depth)};
  auto stored = run.secrets.store(output);
  if ((stored.sealed.empty() ? stored.masked : stored.sealed).size() > limits::body_bytes)
    return fault{output_too_large()};
  return stored;
}

void set_output(const active_step& step, stored_value output) {
  auto& record = step.record();
  record.output = std::move(output.masked);
  record.sealed_output = std::move(output.sealed);
  if (!record.output.empty() && is_sensitive(step))
    hide_output(step.run.ctx, step.record());
  for (auto* text : {&record.output, &record.sealed_output})
    if (!text->empty())
      *text = step.run.ctx.rows.to_blobs(*text);
}

guarded_value guard_reply(const active_step& step, json::value reply) {
  remove_own_credentials(step, reply);
  guarded_value output{std::move(reply)};
  step.run.secrets.guard(output);
  return output;
}

void end_inner(const active_step& outer, cursor& inner, const std::optional<run_error>& error) {
  runnable(outer.spec).on_inner_end(outer, inner, error);
}

void pass(const active_step& step) {
  auto& record = step.record();
  record.passed = true;
  if (step.at.tool)
    end_inner(caller_of(step), step.at, std::nullopt);
  else
    move_past(step.at, record);
}

/// None if the cursor waits for the template's scripts.
result<std::optional<stored_value>, run_error> render_output(run_state& run, cursor& top,
                                                             const value_template& output) {
  const auto as_error = [](std::string message) {
    return run_error{error_cause::step_error, std::move(message)};
  };
  try {
    const auto is_ready = evaluate_output(run, top);
    if (!is_ready)
      return is_ready.error();
    if (!*is_ready)
      return std::nullopt;
    const auto value = render_guarded(run_scope{run, {}}, output);
    auto text = value ? output_text(run, *value) : value.error();
    if (!text)
      return as_error(text.error().message);
    return *std::move(text);
  } catch (const withheld_output&) {
    return stored_value{};
  } catch (const unusable_value& why) {
    return as_error(why.what());
  }
}

void succeed(run_state& run, cursor& top) {
  run.record.output_address = top.last_output;
  run.record.lacks_output = top.lacks_output;
  run.record.has_passed_failure = top.has_passed_failure;
  if (const auto& output = run.version().definition.output) {
    auto text = render_output(run, top, *output);
    if (!text)
      return end_in_failure(
          run, {text.error().cause, run.secrets.in_message("output: " + text.error().message)});
    if (!*text)
      return;
    run.record.output_address = output_row_address;
    run.record.lacks_output = (*text)->masked.empty();
    // Apart from a caller, only people get a run's output.
    run.put_step(run.record.output_address,
                 {.status = step_status::succeeded,
                  .output = std::move((*text)->masked),
                  .sealed_output = run.record.parent ? std::move((*text)->sealed) : large_text{}});
  }
  end_run(run, run_status::succeeded, std::nullopt);
}

} // namespace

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

std::string output_too_large() {
  return fmt::format("the output is larger than the limit of {} MB",
                     limits::body_bytes / limits::megabyte);
}

void give_up_items(const active_step& step) {
  if (std::exchange(step.at.step.has_items, false))
    runnable(step.spec).give_up_items(step);
}

void close_step(run_state& run, const std::string& address, step_status status) {
  auto& record = run.edit_step(address);
  record.status = status;
  record.ended_at = run.ctx.now;
  if (is_tool_call(address) && record.outcome_unknown)
    run.edit_step(address.substr(0, address.rfind('['))).outcome_unknown = true;
  if (is_tool_call(address))
    run.note(address, entries::tool_result{status, record.reason, record.error});
  else
    run.note(address, entries::step_finished{status, record.reason, record.error});
}

void warn_of_passing(run_state& run, const run_error& error) {
  run.warn(error.step, "it failed, and `on_error: continue` went on: " + error.message);
}

void move_past(cursor& at, const step_record& record) {
  at.has_passed_failure |= record.was_left_undone();
  if (record.withheld || !record.output.empty())
    at.lacks_output = record.withheld;
  if (!record.output.empty())
    at.last_output = at.step.address;
  at.step = {};
  ++at.position;
}

void finish_list(run_state& run, cursor& at, std::optional<run_error> error) {
  at.step = {};
  if (!at.nest.empty())
    end_inner(parent_of(run, at), at, error);
  else if (error)
    end_in_failure(run, *std::move(error));
  else if (run.record.failure)
    end_run(run, run_status::failed, std::nullopt);
  else
    succeed(run, at);
}

void hide_output(context& ctx, step_record& record) {
  record.sensitive = true;
  if (record.sealed_output.empty())
    record.sealed_output = ctx.node.sealer().seal(record.output.read(ctx.rows));
  record.output = to_json(json::value(hidden_credential));
}

json::value keep_output(const active_step& step, json::value output) {
  const auto guarded = guard_reply(step, std::move(output));
  set_output(step, step.run.secrets.store(guarded));
  return is_sensitive(step) ? json::value(hidden_credential) : copy_of(guarded.shown());
}

void drop_output(const active_step& step) {
  set_output(step, {});
}

void finish_step(const active_step& step, json::value output) {
  finish_step_guarded(step, guard_reply(step, std::move(output)));
}

void finish_step_guarded(const active_step& step, const guarded_value& output) {
  auto text = output_text(step.run, output);
  if (succeeded(step, text))
    finish_step_with_text(step, *std::move(text));
}

void finish_step_with_text(const active_step& step, stored_value output) {
  set_output(step, std::move(output));
  close_step(step.run, step.address(), step_status::succeeded);
  pass(step);
}

void finish_run(const active_step& step, const std::optional<guarded_value>& output) {
  auto text = output ? output_text(step.run, *output) : stored_value{};
  if (!succeeded(step, text))
    return;
  set_output(step, *std::move(text));
  close_step(step.run, step.address(), step_status::succeeded);
  step.run.record.output_address = std::exchange(step.at.step, {}).address;
  for (auto& outer : std::views::reverse(step.run.record.cursors))
    if (step.at.is_inside(outer))
      close_step(step.run, std::exchange(outer.step, {}).address, step_status::succeeded);
  end_run(step.run, run_status::succeeded, std::nullopt);
}

void skip_step(const active_step& step, std::string reason) {
  give_up_items(step);
  step.record().reason = step.run.secrets.in_message(std::move(reason));
  close_step(step.run, step.address(), step_status::skipped);
  pass(step);
}

void withhold_step(const active_step& step, std::string reason) {
  step.record().withheld = true;
  skip_step(step, std::move(reason));
}

void step_failed(const active_step& step, error_cause cause, std::string message) {
  message = step.run.secrets.in_message(std::move(message));
  step_failed(step, {cause, shorten(to_valid_utf8(message), longest_error), step.address()});
}

void step_failed(const active_step& step, run_error error) {
  if (step.run.is_revising)
    throw unfit_change{{"edits", error.message}};
  give_up_items(step);
  step.record().error = error.step == step.address() || error.step.empty()
                            ? error.message
                            : error.step + ": " + error.message;
  const bool is_cancelled =
      step.run.record.status == run_status::pending_cancel || error.cause == error_cause::cancelled;
  close_step(step.run, step.address(), is_cancelled ? step_status::cancelled : step_status::failed);
  if (step.run.stopping()) {
    step.at.step = {};
  } else if (step.at.tool) {
    end_inner(caller_of(step), step.at, error);
  } else if (step.spec.continue_on_error && !ends_all_lists(error.cause)) {
    warn_of_passing(step.run, error);
    pass(step);
  } else {
    finish_list(step.run, step.at, std::move(error));
  }
}

} // namespace reeve
