#include "net/mcp/attempt.hpp"

#include "net/mcp/messages.hpp"
#include "net/mcp/param_headers.hpp"
#include "net/mcp/tool_results.hpp"

#include <utility>

namespace reeve::mcp {
namespace {

using kind = call_failure::kind;

constexpr int max_input_rounds = 10;
/// Keeps a deadline within the clock's range.
constexpr duration longest_timeout = std::chrono::years{10};

} // namespace

void attempt::start(event_loop& loop, duration timeout) {
  timeout = std::clamp(timeout, duration::zero(), longest_timeout);
  deadline_ =
      loop.after(timeout, while_alive(this, [timeout](attempt& self) {
                   self.interrupt(kind::timed_out, "timed out after " + format_duration(timeout));
                 }));
  params_["name"] = request_.tool;
  params_["arguments"] = request_.arguments;
  join_session();
}

void attempt::interrupt(kind why, std::string text) {
  if (!done_ || interruption_)
    return;
  const auto* subject = request_.tool.empty() ? "listing the tools " : "the call ";
  interruption_ = {why, subject + std::move(text), why == kind::timed_out};
  if (in_flight_)
    session_->cut(*in_flight_, why);
  else
    fail({kind::not_sent, "the MCP server was not ready", true});
}

void attempt::join_session() {
  // Here and below, the handler may run at once and let go of `session_`.
  const auto joined = sessions_(request_.endpoint);
  session_ = joined;
  joined->when_ready(while_alive(this, &attempt::on_ready));
}

void attempt::on_ready(const std::optional<call_failure>& failure) {
  if (!done_)
    return;
  if (failure)
    fail(*failure);
  else if (request_.tool.empty() || session_->mirrors_headers())
    list_tools();
  else
    send();
}

void attempt::list_tools() {
  const auto joined = session_;
  joined->list_tools(while_alive(this, &attempt::on_listed));
}

void attempt::on_listed(const session::listing& tools) {
  if (!done_)
    return;
  if (!tools)
    return fail(tools.error());
  if (request_.tool.empty())
    return finish((*tools)->as_reply());
  const auto* tool = (*tools)->find(request_.tool);
  if (tool == nullptr)
    return finish(refusal("the MCP server has no usable tool named " + request_.tool));
  headers_ = call_headers(*tool, request_.arguments);
  send();
}

void attempt::send() {
  in_flight_ =
      session_->request("tools/call", params_, headers_, while_alive(this, &attempt::on_response));
}

void attempt::on_response(request_outcome outcome) {
  in_flight_.reset();
  if (!outcome)
    return fail(outcome.error());
  if (outcome->session_gone)
    return fail(refused_to("go on with the session", *outcome));
  // The tool's definition has changed, and the server rejected the call before running it.
  if (outcome->status == 400 && is_header_mismatch(outcome->message) &&
      session_->mirrors_headers() && !interruption_ && !std::exchange(listed_again_, true))
    return list_tools();
  const auto* value = member(outcome->message, "result");
  if (value != nullptr && value->is_object() && was_repaired(outcome->message) &&
      !is_true(*value, "isError"))
    return fail({kind::unusable, "the MCP server's result has bytes that are not UTF-8; binary "
                                 "content must come as an image, audio or a blob resource"});
  if (value != nullptr && (!value->is_null() || member(outcome->message, "error") == nullptr))
    return on_result(*value);
  const auto why = describe_error(outcome->message);
  if (outcome->status < 400 && hides_outcome(outcome->message))
    return fail({kind::lost, "the MCP server failed: " + why, true});
  finish(refusal(why));
}

void attempt::on_result(const json::value& outcome) {
  if (!outcome.is_object())
    return fail({kind::unusable, "the MCP server's result is not an object"});
  if (!wants_input(outcome))
    return finish(read_tool_result(outcome, declined_question_));
  if (++input_rounds_ > max_input_rounds)
    return finish(refusal("the tool keeps asking for input, and nobody is there to give it"));
  if (interruption_)
    return finish(*interruption_);
  if (const auto flaw = supply_input(outcome, params_))
    return finish(refusal(flaw->message));
  declined_question_ |= asks_person(outcome);
  send();
}

void attempt::fail(call_failure failure) {
  if (never_left(failure) && input_rounds_ > 0)
    failure.what = interruption_ ? interruption_->what : kind::lost;
  if (interruption_) {
    failure.message = interruption_->message + ": " + failure.message;
    failure.passing = failure.passing && failure.what != kind::aborted;
  } else if (failure.what == kind::not_sent && session_->has_expired() &&
             !std::exchange(changed_session_, true)) {
    // The tool has not run, so the call can be repeated in a new session.
    return join_session();
  }
  finish(std::move(failure));
}

void attempt::finish(call_outcome outcome) {
  deadline_.reset();
  session_.reset();
  std::exchange(done_, nullptr)(std::move(outcome));
}

} // namespace reeve::mcp
