#include "runtime/run/http_replies.hpp"

#include "runtime/base/text.hpp"
#include "runtime/calls/http_call.hpp"
#include "runtime/calls/redirects.hpp"
#include "runtime/run/action_plans.hpp"
#include "runtime/run/action_results.hpp"
#include "runtime/run/attempts.hpp"
#include "runtime/run/pages.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/run/threading.hpp"
#include "runtime/views/object_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr std::size_t longest_link = 500;
constexpr std::size_t longest_quoted_reply = 300;

/// False if the step will try again.
bool fails_with(const active_step& step, json::value reply, setback what) {
  auto shown = keep_output(step, output_from(step, std::move(reply)));
  if (const auto* body = member(shown, "body");
      body != nullptr && std::holds_alternative<http_step>(step.spec.kind))
    shown = json::value(*body);
  if (const auto said = shorten(trim(to_display(shown)), longest_quoted_reply); !said.empty())
    what.message += ": " + said;
  return !retry_or_fail(step, std::move(what));
}

void refused(const active_step& step, const http_response& response, json::value reply) {
  const auto& call = step.progress().last;
  // A write that was answered so did not happen; after any other answer it may have.
  const bool turned_away = response.status == 429 || response.status == 503;
  const bool may_repeat =
      call.is_read() || call.idempotent ? is_passing_status(response.status) : turned_away;
  if (response.status >= 500 && !turned_away)
    mark_as_made(step);
  if (!fails_with(
          step, std::move(reply),
          {error_cause::step_error, fmt::format("{} answered {}", call.party, response.status),
           may_repeat ? attempts_of_action(step) : 1, retry_after(response.headers, step.time())}))
    drop_output(step);
}

void redirected(const active_step& step, const http_response& response) {
  auto& progress = step.progress();
  auto next = follow_redirect(response, progress.last.party, progress.next.value_or(detour{}));
  if (!succeeded(step, next))
    return;
  if (next->way.as_read)
    mark_as_made(step);
  go_on_at(step, next->url, std::move(next->way));
}

const pagination* paging_of(const http_step* http, const http_tool* tool) {
  if (http != nullptr && http->paginate)
    return &*http->paginate;
  return tool != nullptr && tool->paginate ? &*tool->paginate : nullptr;
}

} // namespace

json::value output_from(const active_step& step, json::value reply) {
  return std::holds_alternative<http_step>(step.spec.kind) ? std::move(reply)
                                                           : std::move(reply.at("body"));
}

void go_on_at(const active_step& step, const std::string& url, detour way) {
  way.sealed_url = step.run.now.node.sealer().seal(url);
  step.progress().next = std::move(way);
  carry_on(step);
}

void receive(const active_step& step, const http_response& response) {
  step.note("result", object_writer{}.number("status", response.status).finish());
  const auto* http = std::get_if<http_step>(&step.spec.kind);
  const auto* tool = http_tool_of(step);
  const bool is_error = response.status >= 400;
  auto reply = response_to_json(response);
  if (is_error && (http == nullptr ||
                   std::count(http->accept.begin(), http->accept.end(), response.status) == 0)) {
    release(step);
    return refused(step, response, std::move(reply));
  }
  charge(step, reserved_for(step));
  if (is_redirect(response))
    return redirected(step, response);
  if (tool != nullptr && tool->fail_if && tool->fail_if->matches(value_scope{reply.at("body")})) {
    fails_with(step, std::move(reply),
               {error_cause::step_error, "the reply meets the tool's `fail_if`"});
    return;
  }
  mark_as_made(step);
  if (const auto& seat = step.run.record.thread;
      seat && tool != nullptr && tool->name == "open_pull_request") {
    std::string url{text_member(reply.at("body"), "html_url")};
    step.run.mask(url);
    tell_thread(step.run, seat->id, letter_kind::link_pull_request, shorten(url, longest_link));
  }
  // An accepted error ends the list only on its first page: later it would hide the earlier ones.
  if (const auto* rule = paging_of(http, tool);
      rule != nullptr && (!is_error || step.progress().pages > 0))
    return receive_page(step, *rule, response, std::move(reply));
  finish_step(step, output_from(step, std::move(reply)));
}

} // namespace reeve
