#include "runtime/automation/children.hpp"

#include "runtime/automation/authority.hpp"
#include "runtime/automation/retrying.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/callers.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

child_report refusal_of_call(error_cause cause, std::string why) {
  return {.status = run_status::failed, .error = run_error{cause, std::move(why)}};
}

child_report describe_as_tool(const automation_definition& definition) {
  const json::object tool{
      {"description", definition.description.empty() ? definition.title : definition.description},
      {"schema", schema_of_inputs(definition.inputs)}};
  return {.status = run_status::succeeded, .output = to_json(tool)};
}

/// An admin's hidden values do not pass to a member's version, which could send them anywhere.
bool may_pass_hidden_values(bool from_admin, bool to_admin) {
  return to_admin || !from_admin;
}

call_origin origin_of(automation_context& automation, const start_child& sent) {
  const auto& request = *sent.request;
  call_origin origin{sent.about.run, request.lineage, std::nullopt, request.is_sensitive,
                     request.starters};
  if (request.waits)
    origin.link = {.call = sent.about.number,
                   .may_have_hidden_output =
                       may_pass_hidden_values(automation.version().by_admin, request.by_admin)};
  return origin;
}

/// The child's payload, with the defaults of its `inputs`.
result<payload> payload_for(automation_context& automation, const child_request& request) {
  auto& ctx = automation.ctx;
  const bool hides = !request.sealed_input.empty();
  const bool may_read = may_pass_hidden_values(request.by_admin, automation.version().by_admin);
  auto files = request.files;
  if (!may_read)
    drop_sealed(files);
  auto whole = with_inputs(
      automation.definition().inputs,
      hides ? stored_json(open_sealed(request.sealed_input.read(ctx.rows), ctx.node.sealer()))
            : stored_json(ctx.rows, request.input),
      "{}", files);
  if (!whole)
    return fault{fmt::format("`with` does not fit the `inputs` of \"{}\": {}", request.automation,
                             whole.error().front().message)};
  if (!hides)
    return *std::move(whole);
  auto shown = stored_json(ctx.rows, request.input);
  if (auto* members = shown.if_object(); members != nullptr && whole->value->is_object())
    for (const auto& rule : automation.definition().inputs)
      if (rule.fallback && members->emplace(rule.name, nullptr).first->value().is_null())
        (*members)[rule.name] = *rule.fallback;
  const true_payload sealed{may_read ? automation.record.version : 0, std::move(whole->stored)};
  return payload{{.body = {"application/json", {}, to_json(shown)},
                  .sealed = ctx.node.sealer().seal(encode(sealed)),
                  .files = std::move(files)},
                 std::make_shared<json::value>(std::move(shown))};
}

/// Turns the response of a start or a retry into the answer, if the caller needs one.
std::optional<child_report> answer_for(context& ctx, const child_request& request) {
  const auto given = std::exchange(ctx.reply, {});
  if (given.refused())
    return refusal_of_call(error_cause::step_error,
                           fmt::format("\"{}\" refused: {}", request.automation, given.body));
  if (request.waits)
    return std::nullopt;
  return child_report{
      .child = given.run, .status = run_status::succeeded, .wrote = !request.dry_run};
}

std::optional<child_report> start_anew(automation_context& automation, const start_child& sent) {
  const auto& request = *sent.request;
  const auto given = payload_for(automation, request);
  if (!given)
    return refusal_of_call(error_cause::step_error, given.error().message);
  const auto origin = origin_of(automation, sent);
  make_run_and_respond(automation, {.trigger = request.trigger,
                                    .stored = given->stored,
                                    .value = given->value,
                                    .dry_run = request.dry_run,
                                    .is_guarded = !given->stored.sealed.empty(),
                                    .key_seed = request.key_seed,
                                    .restored = request.restored,
                                    .origin = &origin,
                                    .starters = request.starters});
  return answer_for(automation.ctx, request);
}

/// A retry through a caller gives nobody more rights than one of the child itself would.
std::shared_ptr<const member_record> retrier_of(const context& ctx, const start_child& sent) {
  const auto& request = *sent.request;
  const auto& members = ctx.workspaces->at(sent.about.workspace).members;
  const auto number = request.repeats_writes_for != 0 ? request.repeats_writes_for
                      : request.starters.empty()      ? 0
                                                      : request.starters.back();
  const auto found = members.find(number);
  return found != members.end()
             ? found->second
             : std::make_shared<member_record>(member_record{.workspace = sent.about.workspace,
                                                             .number = number,
                                                             .role = member_role::member});
}

/// Somebody may have retried the child themselves since its caller failed.
std::optional<child_report> go_on_with(automation_context& automation, const start_child& sent,
                                       run_record earlier) {
  auto& ctx = automation.ctx;
  const auto& request = *sent.request;
  const auto origin = origin_of(automation, sent);
  if (!request.waits && (!earlier.caller || earlier.status == run_status::succeeded))
    return child_report{
        .child = earlier.id, .status = run_status::succeeded, .wrote = !request.dry_run};
  if (earlier.status == run_status::succeeded) {
    run_memo memo;
    run_state run{ctx, memo, automation.record, std::move(earlier), true};
    auto report = report_on(run, may_pass_hidden_values(run.version().by_admin, request.by_admin));
    report.cost = 0;
    return report;
  }
  const retry_run command{.run = earlier.id,
                          .repeat_writes = request.repeats_writes_for != 0,
                          .dry_run = request.dry_run};
  ctx.caller = retrier_of(ctx, sent);
  if (may_retry(automation, command))
    retry(automation, command, &origin);
  if (ctx.reply.refused())
    ctx.reply.body = fmt::format("its run {} cannot be retried with this one. {}",
                                 to_string(earlier.id), ctx.reply.body);
  return answer_for(ctx, request);
}

std::optional<child_report> take_call(context& ctx, const start_child& sent) {
  const auto& request = *sent.request;
  if (ctx.over_limit)
    return refusal_of_call(error_cause::resource_limit,
                           fmt::format("its input cannot be read: {}", ctx.over_limit->what()));
  auto record = find_automation(ctx.rows, sent.about.workspace, request.automation);
  if (!record)
    return refusal_of_call(error_cause::not_configured,
                           fmt::format("there is no automation \"{}\"", request.automation));
  automation_context automation{ctx, *std::move(record)};
  if (const auto& fault = automation.version().fault; !fault.empty())
    return refusal_of_call(
        error_cause::not_configured,
        no_longer_valid(fmt::format("the automation \"{}\"", request.automation), fault));
  if (request.only_describes)
    return describe_as_tool(automation.definition());
  if (automation.record.state != automation_state::active && !request.dry_run)
    return refusal_of_call(
        error_cause::step_error,
        fmt::format("the automation \"{}\" is paused; resume it, and retry this run",
                    request.automation));
  auto earlier =
      request.earlier && request.earlier->owner() == automation.id()
          ? load<run_record>(ctx.rows, keys::run(last_in_chain(ctx.rows, *request.earlier)))
          : std::nullopt;
  if (request.earlier && !earlier && request.has_written)
    return refusal_of_call(
        error_cause::step_error,
        fmt::format("the run {} that it had called has written, and is gone; retry "
                    "with `repeat_writes` to start another",
                    to_string(*request.earlier)));
  ctx.depth = request.trigger.depth;
  auto answer =
      earlier ? go_on_with(automation, sent, *std::move(earlier)) : start_anew(automation, sent);
  automation.save();
  return answer;
}

} // namespace

void handle(context& ctx, const start_child& sent) {
  std::optional<child_report> answer;
  try {
    answer = take_call(ctx, sent);
  } catch (const resource_limit& limit) {
    throw step_over_limit{limit, {}, false};
  }
  if (!answer)
    return;
  answer->caller = sent.about.run;
  answer->call = sent.about.number;
  ctx.send(child_reported{sent.about, home_of(sent.about.workspace, sent.request->automation),
                          std::make_shared<child_report>(*std::move(answer))});
}

} // namespace reeve
