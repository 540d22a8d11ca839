#include "runtime/api/runs.hpp"

#include "runtime/agent/output_format.hpp"
#include "runtime/api/deliveries.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/api/lists.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/rows/prefetched_rows.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using keys::run_part;

std::optional<step_record> load_step(row_source& rows, const run_id& run,
                                     std::string_view address) {
  return load<step_record>(rows, keys::part(run, run_part::step, address));
}

std::string view_step(row_source& rows, std::string_view id, const step_record& step) {
  object_writer view;
  view.text("id", id)
      .text("status", name_of(step.status))
      .number("attempts", step.attempts)
      .raw("output", step.output.read(rows))
      .text_or_null("error", step.error)
      .text_or_null("reason", step.reason)
      .raw("approval", step.approval ? view_decision(*step.approval) : "")
      .boolean("outcome_unknown", step.outcome_unknown)
      .dollars("cost_usd", step.cost)
      .time("started_at", step.started_at)
      .time("ended_at", step.ended_at);
  if (!step.item_errors.empty())
    view.raw("errors", step.item_errors);
  return view.finish();
}

std::string view_steps(row_source& rows, const run_record& run,
                       const automation_definition& definition) {
  std::vector<std::string> views;
  auto steps = std::span{definition.steps};
  if (run.status == run_status::queued)
    steps = {};
  else if (!run.cursors.empty())
    steps = steps.first(std::min(steps.size(), std::size_t{run.cursors.front().position} + 1));
  for (const auto& spec : steps) {
    const auto step = load_step(rows, run.id, spec.id);
    if (!step || step->status == step_status::carried_over)
      break;
    views.push_back(view_step(rows, spec.id, *step));
  }
  return json_list(views);
}

std::string view_output(row_source& rows, const run_record& run) {
  const auto step = run.status == run_status::succeeded && !run.output_address.empty()
                        ? load_step(rows, run.id, run.output_address)
                        : std::nullopt;
  if (!step || step->output.empty())
    return {};
  const auto output = step->output.read(rows);
  if (output.starts_with('{') || output.starts_with('['))
    return object_writer{}.text("format", "json").raw("value", output).finish();
  const auto [format, value] = format_output(stored_json(output));
  return object_writer{}.text("format", format).raw("value", to_json(value)).finish();
}

std::string view_warnings(row_source& rows, const run_record& run) {
  std::vector<std::string> views;
  if (run.warnings > 0)
    for (const auto& [step, message] :
         load<std::vector<run_warning>>(rows, keys::part(run.id, run_part::warnings))
             .value_or(std::vector<run_warning>{}))
      views.push_back(object_writer{}.text_or_null("step", step).text("message", message).finish());
  return json_list(views);
}

object_writer run_fields(const run_record& run, const payload_record* payload = nullptr) {
  object_writer view;
  view.text("id", to_string(run.id))
      .text_or_null("automation", run.automation)
      .number("version", run.version)
      .text("title", run.title)
      .text("status", name_of(run.status))
      .raw("trigger", view_trigger(run.trigger, payload))
      .raw("error", view_error(run.error))
      .number("warning_count", run.warnings)
      .dollars("cost_usd", run.cost)
      .boolean("dry_run", run.dry_run)
      .text_or_null("thread_id", run.thread ? to_string(run.thread->id) : "")
      .text_or_null("retry_of", run.retry_of ? to_string(*run.retry_of) : "")
      .time("created_at", run.id.stamp)
      .time("started_at", run.started_at)
      .time("ended_at", run.ended_at);
  return view;
}

/// An output is stored once, with its step, and not in the entry.
bool shows_output(const transcript_entry& entry) {
  return entry.type == entries::step_finished::type || entry.type == entries::tool_result::type;
}

struct numbered_entry {
  std::uint64_t number = 0;
  instant time;
  transcript_entry entry;
};

/// Up to `limit` of the entries that follow `after`, as far as one scan finds them.
std::vector<numbered_entry> next_entries(row_source& rows, const run_id& run, std::uint64_t after,
                                         std::size_t limit) {
  constexpr std::size_t chunks_per_scan = 16;
  const key_range rest{keys::part(run, run_part::transcript, {}, after + 1),
                       key_range::with_prefix(keys::part(run, run_part::transcript)).end};
  std::vector<numbered_entry> found;
  for (const auto& [key, value] : rows.scan({rest, chunks_per_scan})) {
    auto chunk = decode<transcript_chunk>(value);
    auto number = number_at(key, key.size() - 8) - chunk.entries.size();
    for (auto& entry : chunk.entries)
      if (++number > after && found.size() < limit)
        found.push_back({number, chunk.time, std::move(entry)});
  }
  return found;
}

std::string view_entry(row_source& rows, const run_id& run, std::uint64_t number, instant time,
                       const transcript_entry& entry) {
  object_writer view;
  view.number("seq", number)
      .time("time", time)
      .text("type", entry.type)
      .text_or_null("step", entry.step)
      .merge(entry.details);
  if (shows_output(entry))
    view.raw("output", load_step(rows, run, entry.step).value_or(step_record{}).output.read(rows));
  return view.finish();
}

} // namespace

std::string no_such(std::string_view kind, std::string_view name) {
  return fmt::format("There is no {} \"{}\".", kind, shorten(to_valid_utf8(name), 100));
}

std::optional<run_record> find_run(row_source& rows, workspace_id workspace, const run_id& id) {
  const auto automation = find_automation(rows, id.automation);
  if (!automation || automation->workspace != workspace)
    return std::nullopt;
  return load<run_record>(rows, keys::run(id));
}

std::optional<run_record> find_run(row_source& rows, const member_record& reader,
                                   const run_id& id) {
  const auto automation = find_automation(rows, id.automation);
  if (!automation || !is_visible(*automation, reader))
    return std::nullopt;
  return load<run_record>(rows, keys::run(id));
}

std::string view_run_for_event(row_source& rows, const node_context& node, const run_record& run) {
  constexpr std::size_t largest_output = std::size_t{64} * 1024;
  auto view = run_fields(run);
  view.text("url", node.public_url() + "/v1/runs/" + to_string(run.id))
      .raw("warnings", view_warnings(rows, run));
  if (const auto output = view_output(rows, run); output.size() <= largest_output)
    view.raw("output", output);
  return view.finish();
}

std::string view_run_summary(const run_record& run) {
  return run_fields(run).finish();
}

response response_with_run(response_code code, row_source& rows, node_context& node,
                           const run_record& run, const payload_value& stimulus) {
  // A sweep may have erased the parts since the header was read.
  auto stored = load<payload_record>(rows, keys::part(run.id, run_part::payload));
  if (!stored)
    return {.code = response_code::not_found, .body = no_such("run", to_string(run.id))};
  const auto version = node.definitions().get(rows, run.id.automation, run.version);
  const auto secrets = node.workspaces()->at(run.workspace).secrets();
  const auto shown =
      stimulus && stored->sealed.empty() ? stimulus : decode_stored(rows, stored->body);
  for (auto* part : {&stored->headers, &stored->query})
    *part = masked_json(std::move(*part), *secrets);
  auto view = run_fields(run, &*stored);
  view.raw("warnings", view_warnings(rows, run))
      .raw("output", view_output(rows, run))
      .raw("steps", view_steps(rows, run, version->definition))
      .raw("stimulus", masked_json(to_json(*shown), *secrets));
  return {.code = code, .body = view.finish(), .run = run.id, .run_state = run.status};
}

std::string view_trigger(const trigger_facts& trigger, const payload_record* payload) {
  object_writer view;
  view.text("type", name_of(trigger.type))
      .time("time", trigger.time)
      .text_or_null("event", trigger.event)
      .text_or_null("delivery_id", trigger.sender_id);
  if (payload != nullptr)
    view.raw("headers", payload->headers)
        .raw("query", payload->query.empty() ? "{}" : payload->query);
  return view.finish();
}

std::string view_error(const std::optional<run_error>& error) {
  if (!error)
    return {};
  return object_writer{}
      .text("cause", name_of(error->cause))
      .text("message", error->message)
      .text_or_null("step", error->step)
      .finish();
}

std::string view_decision(const approval_decision& decision) {
  return object_writer{}
      .text("status", name_of(decision.status))
      .text_or_null("decided_by", decision.decided_by)
      .time("decided_at", decision.decided_at)
      .text_or_null("comment", decision.comment)
      .finish();
}

std::string view_approval(const approval_id& id, const approval_record& approval,
                          const run_record& run) {
  return object_writer{}
      .text("id", to_string(id))
      .text("run_id", to_string(id.run))
      .text_or_null("automation", run.automation)
      .text("run_title", run.title)
      .text("step", approval.step)
      .text("kind", name_of(approval.kind))
      .text("message", approval.message)
      .raw("action", approval.action)
      .raw("approvers", to_json(json::array(approval.approvers.begin(), approval.approvers.end())))
      .time("created_at", id.stamp)
      .time("expires_at", approval.expires_at)
      .boolean("skipped", approval.skipped)
      .merge(view_decision(approval.decision))
      .finish();
}

std::vector<shown_entry> read_transcript(row_source& rows, const run_record& run,
                                         std::uint64_t after, std::size_t limit) {
  std::vector<shown_entry> shown;
  std::size_t bytes = 0;
  while (after < run.entries && shown.size() < limit) {
    const auto found = next_entries(rows, run.id, after, limit - shown.size());
    // The header counts more entries, so a sweep has erased the run's parts meanwhile.
    if (found.empty())
      return {};
    wanted_rows outputs{.enough_bytes = page_bytes};
    for (const auto& one : found)
      if (shows_output(one.entry))
        outputs.keys.push_back(keys::part(run.id, run_part::step, one.entry.step));
    prefetched_rows steps{rows, outputs};
    for (const auto& [number, time, entry] : found) {
      if (shows_output(entry) && !steps.get(keys::part(run.id, run_part::step, entry.step)) &&
          !rows.get(keys::part(run.id, run_part::payload)))
        return {};
      shown.push_back(
          {number, entry.type, view_entry(steps, run.id, number, time, entry), entry.step});
      bytes += shown.back().view.size();
      if (bytes > page_bytes)
        return shown;
    }
    after = found.back().number;
  }
  return shown;
}

} // namespace reeve
