#include "runtime/run/scripts.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/call_room.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/script_jobs.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/step_places.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace reeve {
namespace {

using ending = script_result::ending;

/// Results for items that never came to ask for them are dropped once there are this many.
constexpr std::size_t most_unused_results = 1024;

std::string with_place(const script_use& use, std::uint32_t line, std::string_view message) {
  constexpr std::size_t longest_quote = 100;
  if (use.code->written_as == script::form::expression)
    return fmt::format("in `{{{{= {} }}}}`: {}", shorten(trim(use.code->source), longest_quote),
                       message);
  if (line == 0)
    return std::string{message};
  return use.first_line > 0
             ? fmt::format("line {}: {}", use.first_line + static_cast<int>(line) - 1, message)
             : fmt::format("line {} of its code: {}", line, message);
}

/// The message of a script that has read hidden values may quote them.
run_error error_of(const script_use& use, const script_result& whole, const script_result& shown) {
  if (whole.ended == ending::over_limit)
    return {error_cause::resource_limit, with_place(use, whole.line, whole.message)};
  const bool is_safe = shown.ended == ending::error && shown.line == whole.line;
  static const RE2 reaches_out{"'(fetch|require|process|setTimeout)' is not defined"};
  const auto* advice =
      RE2::PartialMatch(shown.message, reaches_out)
          ? "; a script only computes, so use a step such as `http`, `shell` or `wait`"
          : "";
  return {error_cause::step_error,
          with_place(use, whole.line,
                     is_safe
                         ? shown.message + advice
                         : "it failed on a value that is hidden, so its message is hidden too")};
}

/// Whether `shown` is `text` with masks in place of some of its parts.
bool is_text_with_masks(std::string_view text, std::string_view shown) {
  const std::string_view mask = hidden_credential;
  const auto first = shown.find(mask);
  if (first == std::string_view::npos || !text.starts_with(shown.substr(0, first)))
    return false;
  text.remove_prefix(first);
  shown.remove_prefix(first + mask.size());
  for (auto next = shown.find(mask); next != std::string_view::npos; next = shown.find(mask)) {
    const auto found = text.find(shown.substr(0, next));
    if (found == std::string_view::npos)
      return false;
    text.remove_prefix(found + next);
    shown.remove_prefix(next + mask.size());
  }
  return text.ends_with(shown);
}

/// A list of the value, and then of what may be shown of it if that differs.
json::array entry_of(const script_result& whole, const script_result& shown, bool hides_all) {
  json::array entry;
  entry.push_back(stored_json(whole.json));
  if (hides_all || shown.ended != ending::value)
    entry.emplace_back(hidden_credential);
  else if (&whole != &shown && whole.json != shown.json) {
    entry.push_back(stored_json(shown.json));
    keep_what_is_true(entry.front(), entry.back());
  }
  return entry;
}

/// A service may send back the hidden values that went into a call, as well as what came of them.
void learn_hidden_inputs(const active_step& step, const script_group& group,
                         const json::value& results) {
  const auto read_all = [&](const scope& data) -> result<json::value> {
    for (const auto& use : group.uses)
      if (results.at(use.name).as_array().size() > 1)
        for (const auto& read : use.reads)
          if (read.name_at(read.segments.size() - 1) != "length" && !is_read_as_data(read))
            look_up(read, data);
    return nullptr;
  };
  std::ignore = render_for_call(step, read_all);
}

/// A retry sends a write in doubt as it was, and goes on with the items that an `each` had, with
/// the same `uuid()` in them, unless a script was edited.
bool has_earlier_results(const active_step& step, const script_group& group,
                         const std::string& row) {
  const auto sealed = step.run.record.retry_of && &group == &step.spec.scripts &&
                              (step.record().in_doubt || !step.record().items_digest.empty())
                          ? load<large_text>(step.run.ctx.rows, row)
                          : std::nullopt;
  const auto results = sealed ? step.run.secrets.open(*sealed) : json::value{};
  return std::ranges::all_of(
      group.uses, [&](const script_use& use) { return member(results, use.name) != nullptr; });
}

void note_logs(run_state& run, const std::string& address, const script_result& shown) {
  for (const auto& line : shown.logs)
    run.note(address, entries::log{run.secrets.in_message(line)});
}

bool is_as_assumed(const evaluated_group& found, const run_scope& data) {
  if (const auto tag = found.plan->variables_as_of;
      tag && *tag != data.run().workspace.resources_tag)
    return false;
  return std::ranges::all_of(found.plan->assumes, [&](const auto& assumed) {
    const auto row =
        data.run().find_step(locate_step(data.run(), data.nest(), assumed.first).address);
    return row && row->sealed_output.empty() &&
           row->output == found.results->at(assumed.second).json;
  });
}

/// Moves the group's results from the memo to where templates find them. False if there are none.
result<bool, run_error> take_results(const script_group& group, const run_scope& data,
                                     const std::string& address, bool may_log) {
  auto& run = data.run();
  auto key = data.key_of(group);
  if (run.script_results.contains(key))
    return true;
  const auto found = run.memo.evaluated.find(key);
  if (found == run.memo.evaluated.end() || !is_as_assumed(found->second, data))
    return false;
  run.used_results.push_back(key);
  const auto& [plan, results] = found->second;
  json::object values;
  for (std::size_t index = 0; index < group.uses.size(); ++index) {
    const auto& planned = plan->scripts.at(index);
    const auto& whole = results->at(planned.task);
    const auto& shown = results->at(planned.masked_task.value_or(planned.task));
    if (may_log)
      note_logs(run, address, shown);
    if (whole.ended != ending::value)
      return error_of(group.uses[index], whole, shown);
    values[group.uses[index].name] = entry_of(whole, shown, planned.hides_all);
  }
  run.script_results.emplace(std::move(key), std::make_shared<json::value>(std::move(values)));
  return true;
}

/// A large job counts against the node's share for requests, so that many cannot pile up.
void send_job(run_state& run, cursor& at, script_job job, evaluation_plan plan, std::size_t bytes,
              bool works_ahead) {
  ticket_ptr ticket;
  if (bytes > 2 * limits::least_blob_bytes) {
    ticket = claim_room(run, at,
                        {.destination = "scripts", .bytes = std::min(bytes, limits::body_bytes)});
    if (!ticket)
      return;
  }
  plan.token = ++run.record.calls;
  plan.epoch = run.ctx.lease.epoch;
  job.now = run.ctx.now;
  at.step.phase = step_phase::evaluating;
  at.step.script_job = {plan.token, plan.epoch, works_ahead};
  run.ctx.effects.emplace_back(effects::evaluate{run.record.id,
                                                 {run.record.workspace, run.record.id.owner()},
                                                 std::make_shared<script_job>(std::move(job)),
                                                 std::make_shared<evaluation_plan>(std::move(plan)),
                                                 std::move(ticket)});
}

void send_when_there_is_room(run_state& run, cursor& at, job_planner planner, bool works_ahead) {
  send_job(run, at, std::move(planner.job), std::move(planner.plan), planner.bytes(), works_ahead);
}

/// None if there are no results yet.
std::optional<bool> use_results(const active_step& step, const script_group& group,
                                const run_scope& data, std::string_view about = {}) {
  auto taken = take_results(group, data, step.address(), !is_sensitive(step));
  if (taken)
    return *taken ? std::optional{true} : std::nullopt;
  step_failed(step, taken.error().cause, fmt::format("{}{}", about, taken.error().message));
  return false;
}

} // namespace

bool evaluate(const active_step& step, const script_group& group, const run_scope& data) {
  if (group.empty())
    return true;
  if (const auto is_ready = use_results(step, group, data))
    return *is_ready;
  job_planner planner{step.run};
  const auto limit = cpu_limit_of(step.spec);
  planner.add_needed(group, data, limit);
  const bool works_ahead = data.nest() == step.at.nest && planner.work_ahead(group, step.at, limit);
  send_when_there_is_room(step.run, step.at, std::move(planner), works_ahead);
  return false;
}

bool evaluate_once(const active_step& step, const script_group& group) {
  auto& kept = step.at.step.kept_scripts;
  if (group.empty() || std::ranges::count(kept, group.name) > 0)
    return true;
  const auto data = step.data();
  const auto traits = step.spec.kind->traits();
  if (traits.is_instant && !step.spec.approval)
    return evaluate(step, group, data);
  auto& run = step.run;
  const auto key = data.key_of(group);
  auto row = keys::part(run.record.id, keys::run_part::script_results, key);
  if (!has_earlier_results(step, group, row)) {
    if (!evaluate(step, group, data))
      return false;
    const auto& results = *run.script_results.at(key);
    if (traits.makes_calls && !traits.is_agent)
      learn_hidden_inputs(step, group, results);
    // Nobody is shown this row, so it needs no masked copy.
    run.ctx.rows.put(std::move(row), large_text{run.ctx.node.sealer().seal(to_json(results))});
  }
  kept.push_back(group.name);
  return true;
}

bool evaluate_for_each(const active_step& step, const script_group& group, std::size_t count,
                       const std::function<run_scope(std::uint32_t)>& scope_of) {
  std::uint32_t index = 0;
  for (; !group.empty() && index < count; ++index) {
    const auto is_ready =
        use_results(step, group, scope_of(index), fmt::format("item {}: ", index));
    if (!is_ready)
      break;
    if (!*is_ready)
      return false;
  }
  if (group.empty() || index == count)
    return true;
  job_planner planner{step.run};
  for (index = 0; index < count; ++index)
    planner.add_needed(group, scope_of(index), cpu_limit_of(step.spec));
  send_when_there_is_room(step.run, step.at, std::move(planner), false);
  return false;
}

result<bool, run_error> evaluate_output(run_state& run, cursor& top) {
  const auto& group = run.version().definition.output_scripts;
  if (group.empty())
    return true;
  const run_scope data{run, {}};
  if (auto taken = take_results(group, data, {}, !run.record.is_sensitive); !taken || *taken)
    return taken;
  job_planner planner{run};
  planner.add_needed(group, data, limits::usual_script);
  send_when_there_is_room(run, top, std::move(planner), false);
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void keep_what_is_true(const json::value& value, json::value& masked) {
  const auto key_of = [](const auto& entry) { return entry.key(); };
  if (value.is_array() && masked.is_array() &&
      value.get_array().size() == masked.get_array().size()) {
    for (std::size_t index = 0; index < value.get_array().size(); ++index)
      keep_what_is_true(value.get_array()[index], masked.get_array()[index]);
  } else if (value.is_object() && masked.is_object() &&
             std::ranges::equal(value.get_object(), masked.get_object(), {}, key_of, key_of)) {
    for (auto& entry : masked.get_object())
      keep_what_is_true(value.at(entry.key()), entry.value());
  } else if (value != masked && !(is_text(value) && is_text(masked) &&
                                  is_text_with_masks(value.get_string(), masked.get_string()))) {
    masked = hidden_credential;
  }
}

void send_planned_job(const active_step& step, script_job job, evaluation_plan plan,
                      std::size_t bytes) {
  send_job(step.run, step.at, std::move(job), std::move(plan), bytes, false);
}

void handle(run_state& run, const scripts_finished& finished) {
  // The next call must not take over this job's room.
  run.ctx.granted.reset();
  const auto& [plan, results] = finished;
  auto* at = run.find_cursor([&plan = plan](const cursor& one) {
    const auto& job = one.step.script_job;
    return one.step.phase == step_phase::evaluating && job && job->token == plan->token &&
           job->epoch == plan->epoch;
  });
  if (at == nullptr)
    return;
  at->step.phase = step_phase::ready;
  at->step.script_job.reset();
  if (!results)
    return;
  auto& evaluated = run.memo.evaluated;
  if (evaluated.size() > most_unused_results)
    evaluated.clear();
  for (std::size_t index = 0; index < plan->groups.size(); ++index) {
    const auto& group = plan->groups[index];
    // A needed group lacks results only after one that failed, and its step goes no further.
    if ((index < plan->needed ? group.scripts.front().task : group.last_task()) >= results->size())
      break;
    evaluated.insert_or_assign(group.key, evaluated_group{{plan, &group}, results});
  }
}

void recover_evaluations(run_state& run) {
  for (auto& at : run.record.cursors) {
    if (at.step.phase == step_phase::evaluating &&
        at.step.script_job.value().epoch != run.ctx.lease.epoch) {
      at.step.phase = step_phase::ready;
      at.step.script_job.reset();
    }
  }
}

} // namespace reeve
