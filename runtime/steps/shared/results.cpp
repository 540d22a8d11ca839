#include "runtime/steps/shared/results.hpp"

#include "runtime/agent/cost.hpp"
#include "runtime/api/entries.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/failures.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/reply_checks.hpp"
#include "runtime/formats/charset.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/writes_in_doubt.hpp"
#include "runtime/steps/shared/carried_files.hpp"
#include "runtime/steps/shared/http_replies.hpp"
#include "runtime/steps/shared/tool_files.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t longest_quote = 1000;

json::value parsed_if_json(std::string_view text) {
  auto parsed = parse_json(text);
  // Text such as version `1.10` stays text, since the number would read differently.
  if (parsed &&
      (parsed->is_structured() || (to_json(*parsed) == trim(text) && !is_spelt_fraction(*parsed))))
    return *std::move(parsed);
  return json::value(text);
}

void receive(const active_step& step, const mcp_reply& reply) {
  step.note(entries::result{.is_error = reply.is_error});
  if (reply.is_error) {
    const auto said = to_display(keep_output(step, reply.value));
    drop_output(step);
    return step_failed(step, error_cause::step_error,
                       masked_failure(step, "the tool failed: " + said));
  }
  if (!reply.warning.empty())
    step.run.warn(step.address(), reply.warning);
  mark_as_made(step);
  const auto& said = reply.has_files ? reply.value.at("value") : reply.value;
  result<json::value> output = reply.is_structured ? said : parsed_if_json(to_display(said));
  if (reply.has_files)
    output = with_result_files(step, *std::move(output), reply.value.at("files").as_array());
  if (succeeded(step, output))
    finish_step(step, *std::move(output));
}

void receive(const active_step& step, const library_reply& reply) {
  step.note(entries::result{.is_error = false});
  mark_as_made(step);
  finish_step(step, reply.read ? hold_brought_file(step, reply.path, *reply.read)
                               : json::object{{"path", reply.path},
                                              {"size", static_cast<std::int64_t>(reply.size)}});
}

json::value output_of(const active_step& step, const command_result& result) {
  if (step.at.tool && runnable(step.spec).called_tool(step).tool != "shell")
    return json::value(result.output);
  json::object output{
      {"exit_code", result.exit_code}, {"stdout", result.output}, {"stderr", result.errors}};
  if (!step.at.tool) {
    auto parsed = parse_json(result.output);
    output["json"] = parsed ? *std::move(parsed) : json::value{};
  }
  if (result.output_file)
    output["stdout"] = hold_brought_file(step, "stdout", *result.output_file);
  if (result.files) {
    auto& files = output["files"].emplace_object();
    for (const auto& [path, written] : *result.files)
      files[path] = hold_brought_file(step, path, written);
  }
  return output;
}

/// A connector's tool uses the sandbox only to push its commits.
bool is_push(const active_step& step) {
  const auto called = runnable(step.spec).called_tool(step);
  return !called.connector.empty() && called.connector != sandbox_name;
}

void command_failed(const active_step& step, const command_result& result) {
  keep_output(step, output_of(step, result));
  const auto errors = is_sensitive(step)
                          ? std::string{}
                          : to_display(step.run.secrets.shown(json::value(result.errors)));
  // The end of what a program says is most often the reason.
  const auto said = to_valid_utf8(trim(
      std::string_view{errors}.substr(errors.size() - std::min(errors.size(), longest_quote))));
  auto what = result.stopped_by.empty() ? fmt::format("exited with {}", result.exit_code)
                                        : "was stopped: " + result.stopped_by;
  if (!result.unkept.empty())
    what += fmt::format(", but {}{}", result.unkept, said.empty() ? "" : "; its stderr");
  const auto& call = step.progress().last;
  const bool may_repeat = !step.at.tool && (!call.is_write() || call.idempotent);
  if (retry_or_fail(step, {error_cause::step_error,
                           fmt::format("the {} {}{}{}", is_push(step) ? "push" : "command", what,
                                       said.empty() ? "" : ": ", said),
                           may_repeat ? attempts_of(step, 1) : 1}))
    drop_output(step);
}

void receive(const active_step& step, const command_result& result) {
  step.note(entries::result{.exit_code = result.exit_code});
  charge(step, std::min(reserved_for(step),
                        cost_of_time(result.worked, step.run.workspace.settings.sandbox_per_hour)));
  const bool worked = result.exit_code == 0 && result.stopped_by.empty() && result.unkept.empty();
  if (worked && is_push(step)) {
    step.progress().pushed = true;
    return carry_on(step);
  }
  if (!is_push(step))
    mark_as_made(step);
  if (!worked)
    return command_failed(step, result);
  finish_step(step, output_of(step, result));
}

/// Reeve ended the command itself, so its outcome is not in doubt.
void command_timed_out(const active_step& step, const call_failure& failure) {
  mark_as_made(step);
  if (step.progress().last.cut_down)
    return step_failed(step, error_cause::cost_cap,
                       "the command used all the sandbox time that the money left could pay for; "
                       "raise the budget");
  const bool may_repeat = !step.at.tool && step.progress().last.idempotent;
  retry_or_fail(step,
                {error_cause::timeout, failure.message, may_repeat ? attempts_of(step, 1) : 1});
}

void receive(const active_step& step, const call_failure& failure) {
  const auto& call = step.progress().last;
  const bool unknown = outcome_is_unknown(failure);
  const bool arrived = failure.what == call_failure::kind::unusable;
  const bool timed_out = failure.what == call_failure::kind::timed_out;
  if (unknown || (arrived && call.in_sandbox))
    charge_estimate(step);
  else
    charge(step, arrived ? reserved_for(step) : 0);
  if (timed_out && call.in_sandbox && !is_push(step))
    return command_timed_out(step, failure);
  const bool may_repeat = failure.passing && (!arrived || call.is_read() || call.idempotent);
  retryable_error what{error_cause::step_error, failure.message, may_repeat ? attempts_of(step) : 1,
                       failure.retry_after, is_rate_limit(failure)};
  if (timed_out)
    what.cause = error_cause::timeout;
  else if (was_interrupted(step) || (unknown && !call.is_read()))
    what.cause = error_cause::interrupted;
  if (unknown && !call.is_read()) {
    put_in_doubt(step, std::move(what));
  } else if (arrived && call.is_write() && !call.in_sandbox) {
    fail_in_doubt(step, std::move(what));
  } else {
    if (arrived)
      mark_as_made(step);
    retry_or_fail(step, std::move(what));
  }
}

/// The body of a reply that fails its step is only quoted, so that stays text.
bool is_file_reply(const http_response& response, const reply_rules& rules) {
  if (response.status / 100 == 2 && (rules.wants_file || response.file))
    return true;
  const bool has_body =
      !response.body.empty() || find_header(response.headers, "content-length") == "0";
  return (response.status / 100 == 2 || std::ranges::count(rules.accept, response.status) > 0) &&
         has_body && (is_labelled_binary(response) || has_unreadable_bytes(response));
}

bool quotes_credential(const active_step& step, const http_response& response) {
  const auto finds = [&step](std::string_view bytes) {
    return holds_unreadable_credential(step, bytes);
  };
  // One that was stored as it came has been sealed if it holds any secret.
  return response.file ? response.file->is_sealed &&
                             files_of(step.run.ctx).holds_secret(*response.file, finds)
                       : finds(response.body);
}

json::value reply_with_file(const active_step& step, const http_response& response,
                            const reply_rules& rules) {
  std::string type{find_header(response.headers, "content-type").value_or("")};
  if (const auto label = media_type::parse(type);
      !rules.wants_file && (label.is_json() || label.name.starts_with("text/")))
    step.run.warn(step.address(), "the reply is not text in the charset that it declares, so it is "
                                  "a file; read it with `parse` and an `encoding`");
  auto reply = response_to_json({response.status, response.headers});
  reply.at("body") =
      response.file
          ? hold_new_file(step.run, filename_of(response), std::move(type), *response.file)
          : make_file(step, filename_of(response), std::move(type), response.body);
  return reply;
}

void receive(const active_step& step, const http_response& response, const reply_rules& rules) {
  const bool gives_file = is_file_reply(response, rules);
  if (gives_file && quotes_credential(step, response))
    return receive(step,
                   call_failure{call_failure::kind::unusable,
                                "the reply is a file that holds the connector's own credential"});
  if (gives_file)
    return receive_response(step, rules, response, reply_with_file(step, response, rules));
  auto reply = response_to_json(response);
  if (is_text(reply.at("body")) && has_broken_json(response))
    return receive(step, call_failure{call_failure::kind::unusable,
                                      fmt::format("{} answered {} with JSON that cannot be read",
                                                  step.progress().last.party, response.status)});
  receive_response(step, rules, response, std::move(reply));
}

} // namespace

void receive_result(const active_step& step, const call_outcome& outcome,
                    const reply_rules& rules) {
  std::visit(overloaded{[&](const http_response& response) { receive(step, response, rules); },
                        [&](const mcp_reply& reply) { receive(step, reply); },
                        [&](const command_result& result) { receive(step, result); },
                        [&](const library_reply& reply) { receive(step, reply); },
                        [&](const call_failure& failure) { receive(step, failure); },
                        [](const model_reply& /*reply*/) {
                          throw std::logic_error{"a model answered an action"};
                        }},
             outcome);
}

} // namespace reeve
