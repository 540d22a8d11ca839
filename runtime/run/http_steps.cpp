#include "runtime/base/digest.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/paging.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/calls.hpp"
#include "runtime/views/object_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr duration default_timeout = std::chrono::seconds{60};
constexpr std::size_t longest_noted_body = std::size_t{64} * 1024;
constexpr std::size_t longest_quoted_reply = 300;
/// For a write in doubt that `on_interrupt` says to repeat, if `retry` allows fewer.
constexpr std::uint32_t attempts_in_doubt = 3;

bool is_write(const http_step& http) {
  return http.harm != action_class::read;
}

/// One for each step and item, the same on every attempt and in a retried run.
std::string idempotency_key(const active_step& step) {
  const auto owner = step.record().key_run.value_or(step.run.record.id);
  return to_hex(sha256(to_bytes(owner) + step.address()).substr(0, 16));
}

result<json::value> describe(const active_step& step, const http_step& http) {
  auto shown = describe_request(http, step.data());
  if (shown)
    step.run.mask(*shown);
  return shown;
}

std::string action_of(const http_step& http, const json::value& described) {
  return object_writer{}
      .text("type", "http")
      .text("class", action_class_names.at(static_cast<std::size_t>(http.harm)))
      .merge(to_json(described))
      .finish();
}

result<http_request> next_request(const active_step& step, const http_step& http) {
  auto request = render_request(http, run_scope{step.run, step.at.nest, run_scope::secrets::real});
  if (const auto& next = step.at.step.call.sealed_next_url; request && !next.empty())
    request->url = open_sealed(next, step.run.now.node.sealer());
  return request;
}

void note_call(const active_step& step, json::value described, std::string later_page) {
  auto& request = described.as_object();
  if (!later_page.empty()) {
    step.run.mask(later_page);
    request["url"] = to_valid_utf8(later_page);
  }
  if (const auto body = to_json(request["body"]); body.size() > longest_noted_body)
    request["body"] = shorten(body, longest_noted_body);
  step.note("call", object_writer{}
                        .number("attempt", step.record().attempts)
                        .raw("request", to_json(described))
                        .finish());
}

void refused(const active_step& step, const http_step& http, const http_response& response,
             const json::value& output) {
  // A write that was answered so did not happen; after any other answer it may have.
  const bool turned_away = response.status == 429 || response.status == 503;
  const bool may_repeat =
      !is_write(http) || step.spec.idempotent ? is_passing_status(response.status) : turned_away;
  const auto said = shorten(trim(to_display(output.at("body"))), longest_quoted_reply);
  step.record().output = to_json(output);
  step.record().wrote |= is_write(http) && response.status >= 500 && !turned_away;
  if (retry_or_fail(step, {error_cause::step_error,
                           fmt::format("{} answered {}{}{}", http.method, response.status,
                                       said.empty() ? "" : ": ", said),
                           may_repeat ? step.spec.retry.attempts : 1,
                           retry_after(response.headers, step.time())}))
    step.record().output.clear();
}

std::string page_key(const active_step& step, std::uint32_t number) {
  return keys::part(step.run.record.id, keys::run_part::piece, step.address(), number);
}

json::array join_pages(const active_step& step, json::array last) {
  auto& rows = step.run.now.rows;
  std::vector<std::string> page_keys;
  for (std::uint32_t number = 1; number < step.at.step.call.round; ++number)
    page_keys.push_back(page_key(step, number));
  rows.prefetch(page_keys);
  json::array items;
  const auto add = [&items](json::array& page) {
    std::move(page.begin(), page.end(), std::back_inserter(items));
  };
  for (auto& key : page_keys) {
    auto page = stored_json(load_existing<std::string>(rows, key));
    add(page.as_array());
    rows.erase(std::move(key));
  }
  add(last);
  return items;
}

/// Each page is a call of its own, so a fault or a crash costs one page and not all of them.
void receive_page(const active_step& step, const http_step& http, const http_response& response,
                  json::value output) {
  const auto request = next_request(step, http);
  auto page = request ? read_page(*http.paginate, request->url, response, output.at("body"))
                      : request.error();
  if (!succeeded(step, page))
    return;
  auto& progress = step.at.step;
  ++progress.call.round;
  json::value items = std::move(page->items);
  step.run.mask(items);
  if (page->next_url.empty()) {
    output.at("body") = nullptr;
    step.run.mask(output);
    output.at("body") = join_pages(step, std::move(items.as_array()));
    return finish_step(step, output);
  }
  if (progress.call.round >= http.paginate->max_pages)
    return step_failed(step, error_cause::step_error,
                       fmt::format("there are more than {} pages; raise `paginate.max_pages`",
                                   http.paginate->max_pages));
  const auto text = to_json(items);
  progress.gathered_bytes += text.size();
  if (progress.gathered_bytes > limits::body_bytes)
    return step_failed(step, error_cause::step_error, output_too_large());
  step.run.now.rows.put(page_key(step, progress.call.round), text);
  progress.call.sealed_next_url = step.run.now.node.sealer().seal(page->next_url);
  progress.call.failures = 0;
}

void doubt(const active_step& step, const http_step& http, setback what) {
  auto& record = step.record();
  record.wrote = true;
  record.outcome_unknown = true;
  const auto rule = step.run.stopping() ? interrupt_rule::fail : step.spec.on_interrupt;
  if (rule == interrupt_rule::retry) {
    what.attempts_allowed = std::max(step.spec.retry.attempts, attempts_in_doubt);
    retry_or_fail(step, std::move(what));
    return;
  }
  const auto unknown = what.message + "; it is not known whether the write happened";
  if (rule == interrupt_rule::fail)
    return step_failed(step, error_cause::interrupted, unknown);
  const auto described = describe(step, http);
  if (!succeeded(step, described))
    return;
  step.at.step.call.token = 0;
  ask_approval(step, approval_kind::in_doubt, action_of(http, *described),
               fmt::format("Step {} is in doubt: {}, and the first call may still arrive. Approve "
                           "to repeat it, approve with skip to go on without it, or reject to stop "
                           "the run.",
                           step.address(), unknown));
}

} // namespace

void take(const active_step& step, const http_step& http) {
  auto described = describe(step, http);
  if (!succeeded(step, described))
    return;
  auto request = next_request(step, http);
  if (!succeeded(step, request))
    return;
  if (is_write(http) && !find_header(request->headers, "idempotency-key"))
    request->headers.emplace_back("Idempotency-Key", idempotency_key(step));
  auto later_page = step.at.step.call.round > 0 ? request->url : "";
  if (attempt(step, {http.harm, action_of(http, *described), *std::move(request), default_timeout,
                     http.cost}))
    note_call(step, *std::move(described), std::move(later_page));
}

void receive(const active_step& step, const http_step& http, const http_response& response) {
  step.note("result", object_writer{}.number("status", response.status).finish());
  auto output = response_to_json(response);
  const bool is_error = response.status >= 400;
  if (is_error && std::count(http.accept.begin(), http.accept.end(), response.status) == 0) {
    step.run.mask(output);
    return refused(step, http, response, output);
  }
  step.record().wrote = is_write(http);
  step.record().outcome_unknown = false;
  if (http.cost > 0)
    charge(step, http.cost, false);
  // An accepted error ends the list only on its first page: later it would hide the earlier ones.
  if (http.paginate && (!is_error || step.at.step.call.round > 0))
    return receive_page(step, http, response, std::move(output));
  step.run.mask(output);
  finish_step(step, output);
}

void receive(const active_step& step, const http_step& http, const call_failure& failure,
             bool by_crash) {
  const bool unknown = outcome_is_unknown(failure);
  const bool arrived = failure.what == call_failure::kind::unusable;
  if (http.cost > 0 && (unknown || arrived))
    charge(step, http.cost, unknown);
  setback what{error_cause::step_error, failure.message,
               failure.passing ? step.spec.retry.attempts : 1, failure.retry_after, by_crash};
  if (failure.what == call_failure::kind::timed_out)
    what.cause = error_cause::timeout;
  else if (by_crash || (unknown && is_write(http)))
    what.cause = error_cause::interrupted;
  if (unknown && is_write(http))
    return doubt(step, http, std::move(what));
  step.record().wrote |= arrived && is_write(http);
  retry_or_fail(step, std::move(what));
}

} // namespace reeve
