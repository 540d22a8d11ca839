#include "runtime/steps/http/http.hpp"

#include "runtime/calls/http_call.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/controls.hpp"
#include "runtime/run/edits.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/shared/carried_files.hpp"
#include "runtime/steps/shared/raw_requests.hpp"
#include "runtime/steps/shared/redirects.hpp"
#include "runtime/steps/shared/results.hpp"
#include "runtime/steps/shared/tool_plans.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// A step's `class` can always raise the class, but lowers it only on a version that an admin
/// saved.
action_class declared_class(run_state& run, const http_step& http, action_class natural) {
  if (!http.class_is_declared)
    return natural;
  return run.version().by_admin ? http.classed_as : std::max(http.classed_as, natural);
}

/// The class as far as it is known without the URL, which may turn out to be a tool's.
action_class foreseen_class(run_state& run, const http_step& http) {
  return declared_class(run, http, class_of_method(http.request.method));
}

json::object target_of(const step& spec, const http_step& http) {
  return {{"step", spec.id}, {"type", "http"}, {"method", http.request.method}};
}

/// Gives the masked parts of a request under their true names, since a hidden value that equals a
/// name such as `body` masks that name too.
json::object masked_parts(const guarded_value& described) {
  auto parts = described.value.as_object();
  const auto* masked = described.masked.value().if_object();
  for (auto& part : parts)
    if (part.key() != "method")
      part.value() = masked != nullptr && masked->size() == parts.size()
                         ? masked->begin()[&part - parts.begin()].value()
                         : json::value(hidden_credential);
  return parts;
}

request_template with_edited_body(const active_step& step, request_template request) {
  request.body = with_edits(step, request.body);
  return request;
}

std::optional<action> plan_http(const active_step& step, const http_step& http) {
  const auto edited = step.record().sealed_edits.empty()
                          ? std::nullopt
                          : std::optional{with_edited_body(step, http.request)};
  const auto& source = edited ? *edited : http.request;
  auto described =
      render_for_call(step, [&](const scope& data) { return describe_request(source, data); });
  if (!succeeded(step, described))
    return std::nullopt;
  auto request = render_request(source, step.data().as(run_scope::view::with_secrets));
  if (!succeeded(step, request))
    return std::nullopt;
  const bool has_rules = !request->files.empty() &&
                         (!guardrails_of(step.run).empty() ||
                          !step.run.workspace.connectors().serving({&request->url, 1}).empty());
  if (const auto wrong = attach_files(step, *request, has_rules)) {
    step_failed(step, error_cause::step_error, wrong->message);
    return std::nullopt;
  }
  request->as_file = http.wants_file ? large_replies::all : large_replies::binary;

  auto known = recognise_request(step.run.workspace, *request, text_member(described->value, "url"),
                                 copy_of(described->value.at("body")),
                                 masker_for(step.run.workspace, step.run.version()));
  known.facts.classed_as = declared_class(step.run, http, known.facts.classed_as);
  if (described->masked) {
    described->masked = masked_parts(*described);
    // This request has no body bytes, so its arguments come only from the masked parts.
    const http_request bare{request->method, std::string{text_member(*described->masked, "url")},
                            request->headers};
    known.facts.masked_args = recognise_request(step.run.workspace, bare, bare.url,
                                                copy_of(described->masked->at("body")), {})
                                  .facts.args;
  }
  auto& parts = described->masked ? *described->masked : described->value;
  auto shown = show_request(known, std::move(parts.as_object()));
  return action{.request = *std::move(request),
                .facts = std::move(known.facts),
                .shown = std::move(shown),
                .target = target_of(step.spec, http),
                .idempotent = known.idempotent,
                .cost = std::max(http.cost, known.cost),
                .foreseen_class = foreseen_class(step.run, http)};
}

} // namespace

step_traits http_step::traits() const {
  return {.makes_calls = true,
          .takes_edits = request.body_encoding != request_encoding::none &&
                         request.body_encoding != request_encoding::raw,
          .takes_idempotency_key = !has_key_header && classed_as != action_class::read};
}

std::string http_step::describe(const step& spec) const {
  return fmt::format("{} (HTTP {})", spec.id, request.method);
}

void http_step::begin(const active_step& step) const {
  auto planned = plan_http(step, *this);
  if (!planned)
    return;
  apply_redirect(step, *planned, true);
  act(step, *std::move(planned));
}

void http_step::on_result(const active_step& step, const call_outcome& outcome) const {
  receive_result(step, outcome,
                 {.gives_whole_reply = true,
                  .accept = accept,
                  .wants_file = wants_file,
                  .paging = paginate ? &*paginate : nullptr});
}

revision http_step::revise(const active_step& step, wanted_changes wanted) const {
  const auto render_body = [&](const scope& data) -> result<json::value> {
    auto parts = describe_request(with_edited_body(step, request), data);
    return parts ? result<json::value>{std::move(parts->at("body"))} : parts;
  };
  return edit_value(step, std::move(wanted), request.body, render_body,
                    [&] { return check_revised(step, plan_http(step, *this).value(), true); });
}

void http_step::check_call(const active_step& step) const {
  check_revised(step, plan_http(step, *this).value(), false);
}

std::optional<foreseen_action> http_step::foresee(const active_step& outer,
                                                  const step& spec) const {
  return foreseen_action{target_of(spec, *this), foreseen_class(outer.run, *this), cost};
}

result<json::value> http_step::preview(const workspace_view& /*workspace*/, const scope& data,
                                       const path_test& is_known) const {
  return preview_request(request, data, is_known);
}

} // namespace reeve
