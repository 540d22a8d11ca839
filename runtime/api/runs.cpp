#include "runtime/api/runs.hpp"

#include "runtime/api/run_values.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>

#include <utility>

namespace reeve {
namespace {

using keys::run_part;

void add_step(streamed_text& out, row_source& rows, const run_id& run, std::string_view id,
              const step_record& step, preview_size most) {
  object_writer view;
  view.text("id", id)
      .text("status", name_of(step.status))
      .number("attempts", step.attempts)
      .text_or_null("error", step.error)
      .text_or_null("reason", step.reason)
      .raw("approval", step.approval ? view_decision(*step.approval) : "")
      .boolean("outcome_unknown", step.outcome_unknown)
      .dollars("cost_usd", step.cost)
      .time("started_at", step.started_at)
      .time("ended_at", step.ended_at);
  if (!step.item_errors.empty())
    view.raw("errors", step.item_errors);
  if (step.left_out > 0)
    view.number("left_out", step.left_out);
  if (step.rounds > 0)
    view.number("rounds", step.rounds);
  if (step.child)
    view.text("run_id", to_string(*step.child));
  add_unclosed(out, view.finish());
  add_step_output(out, rows, run, id, step.output, most);
  out.add("}");
}

/// Each of these steps is read only when its turn comes. As in `add_steps`, the first that has not
/// begun ends the list.
void add_steps_later(streamed_text& out, const run_id& run, std::vector<std::string> ids,
                     bool follows_others, preview_size most) {
  const auto has_list_ended = std::make_shared<bool>(false);
  for (auto& id : ids)
    out.add_later([run, most, has_list_ended, id = std::move(id),
                   needs_comma = std::exchange(follows_others, true)](row_source& rows) {
      const auto step = *has_list_ended ? std::nullopt : find_step(rows, run, id);
      *has_list_ended = !step;
      streamed_text view;
      if (step) {
        view.add(needs_comma ? "," : "");
        add_step(view, rows, run, id, *step, most);
      }
      return std::move(view).join();
    });
}

void add_steps(streamed_text& out, row_source& rows, const run_record& run,
               const automation_definition& definition, preview_size most) {
  auto steps = std::span{definition.steps}.first(definition.own_steps());
  if (run.status == run_status::queued)
    steps = {};
  else if (!run.cursors.empty())
    steps = steps.first(std::min(steps.size(), std::size_t{run.cursors.front().position} + 1));
  std::size_t shown = 0;
  for (std::size_t bytes = 0; shown < steps.size(); ++shown) {
    const auto step = find_step(rows, run.id, steps[shown].id);
    if (!step)
      return;
    bytes += step->output.row_size() + step->item_errors.size();
    if (bytes > kept_view_bytes || out.kept_bytes() > 2 * kept_view_bytes)
      break;
    out.add(shown > 0 ? "," : "");
    add_step(out, rows, run.id, steps[shown].id, *step, most);
  }
  if (shown == steps.size())
    return;
  std::vector<std::string> left;
  for (const auto& spec : steps.subspan(shown))
    left.push_back(spec.id);
  add_steps_later(out, run.id, std::move(left), shown > 0, most);
}

/// Ends the list `steps`, and begins that of `on_failure`.
void add_failure_steps(streamed_text& out, const run_record& run,
                       const automation_definition& definition, preview_size most) {
  std::vector<std::string> addresses;
  if (definition.has_on_failure)
    for (const auto& spec : definition.steps.back().kind->list_for(0))
      addresses.push_back(fmt::format("{}.{}", on_failure_id, spec.id));
  out.add(R"(],"on_failure":[)");
  add_steps_later(out, run.id, std::move(addresses), false, most);
}

/// Adds `{format, value}` or null.
void add_output(streamed_text& out, row_source& rows, const run_id& run, const large_text& stored,
                preview_size most) {
  if (stored.empty())
    return out.add("null");
  const auto [format, value] = show_output(rows, stored);
  add_unclosed(out, object_writer{}.text("format", format).finish());
  out.add(R"(,"value":)");
  const bool is_cut = add_value(out, rows, value, most.for_single_value());
  out.add("}");
  if (is_cut)
    add_cut_mark(out, "output", value.size(), "/v1/runs/" + to_string(run) + "/output");
}

void add_output_now_or_later(streamed_text& out, row_source& rows, const run_record& run,
                             preview_size most) {
  if (const auto stored = stored_output(rows, run);
      !stored.has_blobs() && stored.size() <= kept_view_bytes)
    return add_output(out, rows, run.id, stored, most);
  out.add_later([run, most](row_source& later) {
    streamed_text view;
    add_output(view, later, run.id, stored_output(later, run), most);
    return std::move(view).join();
  });
}

void add_stimulus(streamed_text& out, row_source& rows, const run_id& run, const large_text& shown,
                  preview_size most) {
  if (add_value(out, rows, shown, most.for_single_value()))
    add_cut_mark(out, "stimulus", shown.size(), "/v1/runs/" + to_string(run) + "/stimulus");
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

std::string list_of_texts(const std::vector<std::string>& texts) {
  return to_json(json::array(texts.begin(), texts.end()));
}

std::string view_escalation(const approval_record& approval) {
  const auto& terms = approval.terms;
  if (terms.escalate_to.empty())
    return {};
  return object_writer{}
      .raw("to", list_of_texts(terms.escalate_to))
      .time("at", terms.escalates_at)
      .boolean("escalated", approval.is_escalated)
      .finish();
}

std::string view_terms(row_source& rows, const approval_record& approval) {
  const auto& terms = approval.terms;
  std::vector<std::string> votes;
  votes.reserve(approval.votes.size());
  for (const auto& vote : approval.votes)
    votes.push_back(object_writer{}
                        .text("by", vote.email)
                        .time("at", vote.time)
                        .text_or_null("comment", vote.comment)
                        .finish());
  std::vector<std::string> changes;
  changes.reserve(approval.changes.size());
  for (const auto& change : approval.changes)
    changes.push_back(change.read(rows));
  return object_writer{}
      .raw("edit", list_of_texts(terms.edit))
      .boolean("drop", terms.may_drop)
      .raw("asks_for", terms.inputs.empty() ? "{}" : terms.inputs)
      .text("on_reject", terms.continues_on_reject ? "continue" : "cancel")
      .number("quorum", terms.quorum)
      .raw("approvals", json_list(votes))
      .raw("escalate", view_escalation(approval))
      .number("revision", approval.revision)
      .raw("changes", json_list(changes))
      .finish();
}

object_writer run_fields(const run_record& run, const payload_record* payload = nullptr) {
  object_writer view;
  view.text("id", to_string(run.id))
      .text_or_null("automation", run.automation)
      .number("version", run.version)
      .text("title", run.title)
      .text("status", name_of(run.status))
      .raw("trigger", view_trigger(run.trigger, payload))
      .raw("error", view_error(run.failure ? run.failure : run.error))
      .number("warning_count", run.warnings)
      .dollars("cost_usd", run.cost)
      .boolean("dry_run", run.dry_run)
      .text_or_null("thread_id", run.thread ? to_string(run.thread->id) : "")
      .text_or_null("retry_of", run.retry_of ? to_string(*run.retry_of) : "")
      .text_or_null("parent_run_id", run.parent ? to_string(*run.parent) : "")
      .time("created_at", run.id.stamp)
      .time("started_at", run.started_at)
      .time("ended_at", run.ended_at);
  return view;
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
  // Text that holds JSON may shrink when it is shown, so the stored size alone does not decide.
  if (const auto stored = stored_output(rows, run); stored.size() < kept_view_bytes) {
    streamed_text output;
    add_output(output, rows, run.id, stored, {});
    if (const auto shown = std::move(output).join(); shown.size() <= largest_output)
      view.raw("output", shown.read(rows));
  }
  return view.finish();
}

std::string view_run_summary(const run_record& run) {
  return run_fields(run).finish();
}

std::string show_stimulus(row_source& rows, const run_id& run, const masker& secrets) {
  const auto stored = load<payload_record>(rows, keys::part(run, run_part::payload));
  return stored ? show_payload(rows, stored->body, secrets) : "";
}

std::optional<streamed_text> view_whole_run(row_source& rows, node_context& node,
                                            const run_record& run, preview_size most,
                                            const payload_value& stimulus) {
  // A sweep may have erased the parts since the header was read.
  auto stored = load<payload_record>(rows, keys::part(run.id, run_part::payload));
  if (!stored)
    return std::nullopt;
  const auto version = node.definitions().get(rows, run.id.automation, run.version);
  const auto secrets = node.workspaces()->at(run.workspace).secrets();
  for (auto* part : {&stored->headers, &stored->query})
    *part = masked_json(std::move(*part), *secrets);
  streamed_text out;
  add_unclosed(out, run_fields(run, &*stored).raw("warnings", view_warnings(rows, run)).finish());
  out.add(R"(,"output":)");
  add_output_now_or_later(out, rows, run, most);
  out.add(R"(,"steps":[)");
  add_steps(out, rows, run, version->definition, most);
  if (run.failure)
    add_failure_steps(out, run, version->definition, most);
  out.add(R"(],"stimulus":)");
  if (is_small(stored->body))
    add_stimulus(out, rows, run.id,
                 stimulus && stored->sealed.empty() ? masked_json(to_json(*stimulus), *secrets)
                                                    : show_payload(rows, stored->body, *secrets),
                 most);
  else
    out.add_later([id = run.id, secrets, most](row_source& later) {
      streamed_text view;
      add_stimulus(view, later, id, show_stimulus(later, id, *secrets), most);
      return std::move(view).join();
    });
  out.add("}");
  return out;
}

response response_with_run(response_code code, row_source& rows, node_context& node,
                           const run_record& run, const payload_value& stimulus) {
  auto view = view_whole_run(rows, node, run, {}, stimulus);
  if (!view)
    return {.code = response_code::not_found, .body = no_such("run", to_string(run.id))};
  return {.code = code,
          .body = view->is_plain() ? std::move(*view).take_plain() : "",
          .run = run.id,
          .run_state = run.status};
}

std::string view_trigger(const trigger_facts& trigger, const payload_record* payload) {
  object_writer view;
  view.text("type", name_of(trigger.type))
      .time("time", trigger.time)
      .text_or_null("event", trigger.event)
      .text_or_null("delivery_id", trigger.sender_id);
  if (trigger.is_from_page())
    view.text_or_null("member", trigger.member).text_or_null("visitor", trigger.visitor);
  if (payload != nullptr && trigger.type == trigger_type::webhook)
    view.text("method", trigger.method.empty() ? "POST" : trigger.method);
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
  object_writer view;
  view.text("status", name_of(decision.status))
      .text_or_null("decided_by", decision.decided_by)
      .time("decided_at", decision.decided_at)
      .text_or_null("comment", decision.comment);
  if (!decision.inputs.empty())
    view.raw("inputs", decision.inputs);
  return view.finish();
}

std::string view_approval(row_source& rows, const approval_id& id, const approval_record& approval,
                          const run_record& run) {
  return object_writer{}
      .text("id", to_string(id))
      .text("run_id", to_string(id.run))
      .text_or_null("automation", run.automation)
      .text("run_title", run.title)
      .text("step", approval.step)
      .text("kind", name_of(approval.kind))
      .text("message", approval.message)
      .raw("action", approval.action.read(rows))
      .raw("approvers", to_json(json::array(approval.approvers.begin(), approval.approvers.end())))
      .time("created_at", id.stamp)
      .time("expires_at", approval.expires_at)
      .boolean("skipped", approval.skipped)
      .merge(view_terms(rows, approval))
      .merge(view_decision(approval.decision))
      .finish();
}

} // namespace reeve
