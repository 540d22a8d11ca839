#include "net/models/model_call.hpp"

#include "net/clients/event_stream.hpp"
#include "net/models/dialect.hpp"
#include "net/models/refusal.hpp"
#include "net/models/wire.hpp"
#include "runtime/agent/cost.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/failures.hpp"

#include <fmt/core.h>

namespace reeve::models {
namespace {

using kind = call_failure::kind;
using stage = turn_builder::stage;

/// A stream's framing is many times larger than its text, so the size limit applies to the turn.
constexpr std::size_t bytes_between_measures = 4 * limits::megabyte;

constexpr std::string_view sent_other_bytes = "sent a reply with bytes that are not UTF-8";

const dialect& dialect_of(model_api api) {
  switch (api) {
  case model_api::anthropic:
    return anthropic;
  case model_api::openai_responses:
    return openai_responses;
  case model_api::openai_chat:
    break;
  }
  return openai_chat;
}

instant now() {
  return std::chrono::floor<duration>(std::chrono::system_clock::now());
}

call_failure lost(std::string_view what_happened) {
  return {kind::lost, fmt::format("the model's provider {}", what_happened), true, std::nullopt};
}

call_failure too_large() {
  return {
      kind::unusable,
      fmt::format("the model's reply is larger than {} MB", limits::body_bytes / limits::megabyte),
      false, std::nullopt};
}

bool looks_like_events(std::string_view body) {
  body = trim(body);
  return body.starts_with("data:") || body.starts_with("event:") || body.starts_with(':');
}

std::int64_t most_input_tokens(const model_request& request) {
  const auto schema_bytes = request.output_schema ? to_json(*request.output_schema).size() : 0;
  return most_tokens_in(request.messages, request.tools) + static_cast<std::int64_t>(schema_bytes);
}

class reply_reader {
public:
  reply_reader(const model_request& request, call_listener listener)
      : listener_(std::move(listener)), turn_(dialect_of(request.api).make_builder()),
        ids_(request.messages), seen_{most_input_tokens(request), request.max_output_tokens} {}

  /// Returns true for the last bytes of the reply too, so that the connection can be reused.
  bool feed(const http_response& head, std::string_view bytes) {
    if (ended())
      return false;
    streamed_ = true;
    unmeasured_ += bytes.size();
    const bool fits = events_.feed(bytes, [&](const sse_event& event) { take_event(head, event); });
    if (!fits || shown_ > limits::body_bytes ||
        (unmeasured_ > bytes_between_measures && is_too_large()))
      end(too_large());
    return !failed_;
  }

  void finish(const result<http_response, call_failure>& response) {
    if (!response)
      return break_off(response.error());
    if (response->status < 300 && looks_like_events(response->body))
      feed(*response, response->body);
    if (!streamed_)
      take_body(*response);
    else if (!ended())
      end_turn();
  }

private:
  [[nodiscard]] bool ended() const { return !listener_.done; }

  bool is_too_large() {
    unmeasured_ = 0;
    return !ended() && turn_->size() > limits::body_bytes;
  }

  void take_event(const http_response& head, const sse_event& event) {
    const auto data = trim(event.data);
    if (ended() || data.empty())
      return;
    if (data == "[DONE]")
      return end_turn();
    const auto parsed = parse_or_null(data);
    const auto& body = first_if_list(parsed);
    if (const auto* error = find_error(body); error != nullptr || event.type == "error")
      return fail_midway(error != nullptr ? *error : body,
                         {head.status, head.headers, event.data, {}});
    if (parsed.is_null() && data.starts_with('{'))
      return break_off(lost("sent an event that is not JSON: " + quote(data)));
    if (!parsed.is_null() && !is_valid_utf8(data))
      return break_off(lost(sent_other_bytes));
    // The Responses API streams pieces that its turn holds only once their item is done.
    seen_.streamed_bytes += text_member(body, "delta").size();
    turn_->take_event(body);
    show(turn_->take_text());
    if (turn_->reached() == stage::closed)
      end_turn();
  }

  void take_body(const http_response& response) {
    const auto parsed = parse_or_null(response.body);
    const auto& body = first_if_list(parsed);
    if (const auto* error = find_error(body); error != nullptr || response.status >= 300)
      return end(read_refusal(error != nullptr ? *error : body, response, now()));
    if (!parsed.is_null() && !is_valid_utf8(response.body))
      return end(lost(sent_other_bytes));
    turn_->take_body(body);
    if (turn_->reached() == stage::closed)
      return end_turn();
    end(lost(fmt::format(
        "answered {}, but not with a model's reply (check the model's api and base_url): {}",
        response.status, quote(response.body))));
  }

  void fail_midway(const json::value& error, const http_response& response) {
    auto failure = read_refusal(error, response, now());
    // A refusal is free, but what the model had produced by then may be billed.
    if (failure.what == kind::provider_error && turn_->reached() != stage::waiting)
      failure.what = kind::lost;
    break_off(std::move(failure));
  }

  void break_off(call_failure failure) {
    if (!ended() && outcome_is_unknown(failure)) {
      if (shown_ == 0)
        note_time_before_answer();
      seen_.reported = turn_->usage_so_far();
      seen_.streamed_bytes = std::max(seen_.streamed_bytes, turn_->size());
      failure.used = estimate_usage(seen_);
    }
    end(std::move(failure));
  }

  void note_time_before_answer() {
    seen_.before_answer = std::chrono::ceil<duration>(std::chrono::steady_clock::now() - began_);
  }

  void end_turn() {
    if (turn_->reached() < stage::whole)
      return break_off(lost("ended its stream before the reply was whole"));
    if (is_too_large())
      return end(too_large());
    auto reply = turn_->finish(ids_);
    show(turn_->take_text());
    if (shown_ == 0)
      show(reply.text);
    end(std::move(reply));
  }

  void show(std::string_view text) {
    if (shown_ == 0 && !text.empty())
      note_time_before_answer();
    shown_ += text.size();
    if (!text.empty() && listener_.text)
      listener_.text(text);
  }

  void end(call_outcome outcome) {
    if (ended())
      return;
    failed_ = std::holds_alternative<call_failure>(outcome);
    turn_.reset();
    std::exchange(listener_, {}).done(std::move(outcome));
  }

  call_listener listener_;
  std::unique_ptr<turn_builder> turn_;
  call_ids ids_;
  broken_call seen_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  event_stream events_;
  std::size_t unmeasured_ = 0;
  std::size_t shown_ = 0;
  bool streamed_ = false;
  bool failed_ = false;
};

} // namespace

http_request write_request(const model_request& request) {
  return dialect_of(request.api).write_request(request);
}

http_listener read_reply(const model_request& request, call_listener listener) {
  const auto reader = std::make_shared<reply_reader>(request, std::move(listener));
  return {
      [reader](const result<http_response, call_failure>& response) { reader->finish(response); },
      [reader](const http_response& head, std::string_view bytes) {
        return reader->feed(head, bytes);
      }};
}

} // namespace reeve::models
