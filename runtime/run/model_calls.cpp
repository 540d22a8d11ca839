#include "runtime/run/model_calls.hpp"

#include "runtime/agent/attachments.hpp"
#include "runtime/agent/conversation.hpp"
#include "runtime/agent/cost.hpp"
#include "runtime/agent/window.hpp"
#include "runtime/base/work.hpp"
#include "runtime/calls/failures.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/call_room.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/spending.hpp"

namespace reeve {
namespace {

constexpr duration usual_timeout = std::chrono::minutes{10};

/// Some servers refuse a request whose longest answer would not fit the window.
std::uint32_t longest_answer(const model_definition& model, const model_request& request) {
  const auto input = (size_of(request.messages) + size_of(request.tools)) / bytes_per_token;
  const auto taken =
      static_cast<std::uint32_t>(std::min<std::size_t>(input, model.context_tokens / 2));
  return std::min(model.max_output_tokens, model.context_tokens - taken);
}

error_cause cause_of(const call_failure& failure, bool is_interrupted) {
  switch (failure.what) {
  case call_failure::kind::provider_auth:
    return error_cause::provider_auth;
  case call_failure::kind::provider_limit:
    return error_cause::provider_limit;
  case call_failure::kind::timed_out:
    return error_cause::timeout;
  case call_failure::kind::forbidden:
    return error_cause::step_error;
  default:
    return is_interrupted ? error_cause::interrupted : error_cause::provider_error;
  }
}

void load_attachment(run_state& run, attached_file& attached) {
  expect_memory(3 * attached.file.contents.size);
  const auto bytes = files_of(run.ctx).read(attached.file.contents);
  if (attached.what != attached_file::kind::text) {
    attached.content = to_base64(bytes);
    return;
  }
  auto text = *attached_text(attached.file, bytes);
  run.mask(text);
  attached.content = fence(text);
}

} // namespace

void ask_model(const active_step& step, gate::clearance cleared, const resource& model,
               model_request request, std::int64_t input_tokens, call_purpose purpose) {
  const auto& definition = *model.model;
  const auto longest = longest_answer(definition, request);
  const auto price = highest_prices(input_tokens, definition);
  const auto paid = reserve(step, price_of_question(input_tokens, longest, price));
  if (!paid)
    return;
  request.api = definition.api;
  request.base_url = definition.base_url;
  auto room = claim_room(step, needs_of(request));
  if (!room)
    return;
  for (auto& message : request.messages)
    for (auto& attached : message.files)
      load_attachment(step.run, attached);
  request.model = definition.model;
  request.api_key = step.run.workspace.resolve(definition.api_key).value();
  request.trusted_host = model.is_trusted();
  request.max_output_tokens = output_tokens_for(paid->amount(), input_tokens, longest, price);
  const call_record what{.purpose = purpose,
                         .party = definition.name,
                         .cut_down = request.max_output_tokens < longest};
  launch(step, gate::issue(cleared, *paid, std::move(request), timeout_for(step, usual_timeout)),
         std::move(room), what);
}

void charge_model_call(const active_step& step, const call_outcome& outcome) {
  const auto* entry = step.run.workspace.find(resource_kind::model, step.progress().last.party);
  if (const auto* failure = std::get_if<call_failure>(&outcome)) {
    if (const auto& used = failure->used; used && entry != nullptr)
      return charge_estimate(step, cost_of(*used, prices_for(*used, *entry->model)), *used);
    const bool may_be_billed =
        outcome_is_unknown(*failure) || failure->what == call_failure::kind::unusable;
    return may_be_billed ? charge_estimate(step) : release(step);
  }
  const auto& usage = std::get<model_reply>(outcome).usage;
  if (usage && entry != nullptr)
    charge(step, cost_of(*usage, prices_for(*usage, *entry->model)), usage);
  else
    charge_estimate(step);
}

retryable_error retryable_error_of(const active_step& step, const call_failure& failure) {
  return {cause_of(failure, was_interrupted(step)), failure.message,
          failure.passing ? attempts_of(step) : 1, failure.retry_after};
}

} // namespace reeve
