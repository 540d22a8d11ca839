#include "runtime/steps/shared/http_replies.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/rate_limits.hpp"
#include "runtime/calls/redirects.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/run_thread.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/run/writes_in_doubt.hpp"
#include "runtime/steps/shared/pages.hpp"
#include "runtime/steps/shared/redirects.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t longest_link = 500;
constexpr std::size_t longest_quoted_reply = 300;

/// What a reply that fails a call says of its work.
enum class work_done : std::uint8_t {
  none,
  perhaps, ///< The service failed on the way, or is not understood.
  hidden,  ///< It says nothing, as when a proxy has lost the service's own reply.
};

void fail_with(const active_step& step, const reply_rules& rules, json::value reply,
               retryable_error what, work_done done) {
  auto shown = keep_output(step, rules.output_from(std::move(reply)));
  if (const auto* body = member(shown, "body"); body != nullptr && rules.gives_whole_reply)
    shown = json::value(*body);
  if (const auto said = shorten(trim(to_display(shown)), longest_quoted_reply); !said.empty())
    what.message += ": " + said;
  const bool is_safe = done == work_done::none || step.progress().last.is_read();
  const bool goes_on = is_safe                      ? retry_or_fail(step, std::move(what))
                       : done == work_done::perhaps ? fail_in_doubt(step, std::move(what))
                                                    : put_in_doubt(step, std::move(what));
  if (goes_on)
    drop_output(step);
}

work_done work_behind(const http_response& response) {
  switch (response.status) {
  case 408: // It should mean that the request was cut short, but some send it for slow work.
    return work_done::hidden;
  case 500:
    return work_done::perhaps;
  case 501:
  case 505:
    return work_done::none;
  case 503: // Proxies also send it when they give up on a call, but then they name no time.
    return find_header(response.headers, "retry-after") ? work_done::none : work_done::perhaps;
  default:
    return response.status > 500 ? work_done::hidden : work_done::none;
  }
}

void refused(const active_step& step, const reply_rules& rules, const http_response& response,
             json::value reply) {
  const auto& call = step.progress().last;
  const bool is_limit = is_rate_limited(response);
  const auto done = work_behind(response);
  if (done == work_done::none || call.is_read())
    release(step);
  else
    charge_estimate(step);
  // By putting `retry` on a write, its author says that this service does no work before a 503.
  const bool is_vouched_for = response.status == 503 && step.spec.retry;
  const bool is_harmless =
      done == work_done::none || call.is_read() || call.idempotent || is_vouched_for;
  const bool may_repeat = is_harmless && (is_limit || is_passing_status(response.status));
  fail_with(step, rules, std::move(reply),
            {error_cause::step_error, fmt::format("{} answered {}", call.party, response.status),
             may_repeat ? attempts_of(step) : 1,
             is_limit
                 ? wait_for_rate_limit(response, step.time(), step.progress().times_turned_away)
                 : retry_after(response.headers, step.time()),
             is_limit},
            done);
}

struct failure_in_body {
  retryable_error what;
  work_done done = work_done::none;
};

/// What the tool's own tests find wrong with a reply whose status is fine.
std::optional<failure_in_body> test_body(const active_step& step, const http_tool& tool,
                                         const json::value& body) {
  const value_scope data{body};
  // Why a test cannot be decided is left out, since that would quote the reply unmasked.
  const auto undecided = [](std::string_view key) {
    return failure_in_body{{error_cause::step_error,
                            fmt::format("the tool's `{}` cannot be decided for the reply", key)},
                           work_done::perhaps};
  };
  if (tool.in_doubt_if) {
    const auto holds = tool.in_doubt_if->decide(data);
    if (!holds)
      return undecided("in_doubt_if");
    if (*holds)
      return failure_in_body{
          {error_cause::step_error, "the reply meets the tool's `in_doubt_if`", attempts_of(step)},
          work_done::hidden};
  }
  if (!tool.fail_if)
    return std::nullopt;
  const auto fails = tool.fail_if->decide(data, filter::purpose::fail_if);
  if (!fails)
    return undecided("fail_if");
  if (!*fails)
    return std::nullopt;
  // A reply that fails only for what it lacks is not understood, which is no refusal.
  const auto says_so = tool.fail_if->decide(data);
  return failure_in_body{{error_cause::step_error, "the reply meets the tool's `fail_if`"},
                         says_so && *says_so ? work_done::none : work_done::perhaps};
}

/// Only these say that the request belongs elsewhere. Frameworks also send 302 after their work.
bool says_moved(int status) {
  return status == 301 || status == 307 || status == 308;
}

void fail_at_redirect(const active_step& step, int status, std::string message) {
  retryable_error what{error_cause::step_error, std::move(message)};
  if (says_moved(status) || step.progress().last.is_read())
    retry_or_fail(step, std::move(what));
  else
    static_cast<void>(fail_in_doubt(step, std::move(what)));
}

void on_redirect_reply(const active_step& step, const http_response& response) {
  auto& progress = step.progress();
  const auto& method = progress.last.party;
  auto next = follow_redirect(response, method, progress.next.value_or(redirect_state{}));
  const bool is_made =
      class_of_method(method) != action_class::read && leads_to_result(response.status, method);
  if (is_made)
    mark_as_made(step);
  if (next)
    go_on_at(step, next->url, std::move(next->way));
  else if (is_made && progress.last.is_write())
    step_failed(step, error_cause::step_error, "the write was made, but " + next.error().message);
  else
    fail_at_redirect(step, response.status, next.error().message);
}

} // namespace

void receive_response(const active_step& step, const reply_rules& rules,
                      const http_response& response, json::value reply) {
  step.note(entries::result{.status = response.status});
  const auto* tool = rules.tool;
  const bool is_error = response.status >= 400;
  const bool is_accepted = std::ranges::count(rules.accept, response.status) > 0;
  if (is_error && !is_accepted)
    return refused(step, rules, response, std::move(reply));
  charge(step, reserved_for(step));
  if (is_redirect(response))
    return on_redirect_reply(step, response);
  if (const auto& method = step.progress().last.party;
      response.status / 100 == 3 && !is_accepted && class_of_method(method) != action_class::read)
    return fail_at_redirect(
        step, response.status,
        fmt::format("{} answered {}, which is neither a result nor a redirect that can be followed",
                    method, response.status));
  if (auto failure = tool != nullptr ? test_body(step, *tool, reply.at("body")) : std::nullopt)
    return fail_with(step, rules, std::move(reply), std::move(failure->what), failure->done);
  mark_as_made(step);
  if (const auto& seat = step.run.record.thread;
      seat && tool != nullptr && tool->name == "open_pull_request") {
    std::string url{text_member(reply.at("body"), "html_url")};
    step.run.mask(url);
    step.run.ctx.send(
        link_pull_request{next_correlation(step.run), seat->id, shorten(url, longest_link)});
  }
  // An accepted error ends the list only on its first page: later it would hide the earlier ones.
  if (rules.paging != nullptr && (!is_error || step.progress().pages > 0))
    return receive_page(step, rules, response, std::move(reply));
  finish_step(step, rules.output_from(std::move(reply)));
}

} // namespace reeve
