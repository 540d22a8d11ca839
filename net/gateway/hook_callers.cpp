#include "net/gateway/hook_callers.hpp"

#include "net/gateway/responding.hpp"
#include "net/gateway/wrapped_exchange.hpp"
#include "runtime/base/text.hpp"
#include "runtime/formats/wording.hpp"
#include "runtime/webhook/hub_challenge.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reeve::api {
namespace {

/// Lets a page of another site read whatever response the request gets, a refusal too.
class cross_origin_exchange final : public wrapped_exchange {
public:
  cross_origin_exchange(exchange_ptr inner, std::string_view origin)
      : wrapped_exchange(std::move(inner)), origin_(origin) {}

  void reply(server_response response) override {
    wrapped_exchange::reply(opened(std::move(response)));
  }
  void begin_stream(server_response head) override {
    wrapped_exchange::begin_stream(opened(std::move(head)));
  }

private:
  [[nodiscard]] server_response opened(server_response response) const {
    response.headers.emplace_back("Access-Control-Allow-Origin", origin_);
    response.headers.emplace_back("Access-Control-Expose-Headers", "*");
    response.headers.emplace_back("Vary", "Origin");
    return response;
  }

  std::string origin_;
};

std::string list_methods(const webhook_stimulus& hook) {
  return fmt::format("{}", fmt::join(hook.methods, ", "));
}

bool is_listed(const std::vector<std::string>& list, std::string_view text) {
  return std::find(list.begin(), list.end(), text) != list.end();
}

/// Without `origins` a browser's plain POST is taken, though its page cannot read the response.
void admit_origin(api_call& call, const webhook_stimulus& hook) {
  const auto origin = call.incoming().header("origin");
  if (origin.empty())
    return;
  if (is_listed(hook.origins, origin) || is_listed(hook.origins, "*"))
    call.exchange = std::make_shared<cross_origin_exchange>(call.exchange, origin);
  else if (!hook.origins.empty() || call.incoming().method == "OPTIONS")
    refuse(403, fmt::format(
                    "This request came from a page at {}, which is not in the webhook's `origins`.",
                    reading::quote(to_valid_utf8(origin))));
}

server_response preflight_reply(const request& incoming, const webhook_stimulus& hook) {
  server_response reply{.status = 204,
                        .headers = {{"Allow", list_methods(hook)},
                                    {"Access-Control-Allow-Methods", list_methods(hook)},
                                    {"Access-Control-Max-Age", "600"}}};
  if (const auto asked = incoming.header("access-control-request-headers"); !asked.empty())
    reply.headers.emplace_back("Access-Control-Allow-Headers", asked);
  return reply;
}

} // namespace

bool admit_caller(api_call& call, const webhook_stimulus& hook) {
  admit_origin(call, hook);
  const auto& incoming = call.incoming();
  if (incoming.method == "OPTIONS")
    call.exchange->reply(preflight_reply(incoming, hook));
  else if (incoming.is_head)
    call.exchange->reply({.content_type = {}});
  else if (!is_listed(hook.methods, incoming.method) &&
           !is_hub_challenge(hook.sender, incoming.method, incoming.query))
    call.exchange->reply(unwanted_method(incoming, hook));
  else
    return true;
  return false;
}

server_response unwanted_method(const request& incoming, const webhook_stimulus& hook) {
  auto reply =
      problem(405, fmt::format("No webhook here takes {}. Its `methods` may lack that, or its "
                               "URL may have been rotated.",
                               incoming.method));
  reply.headers.emplace_back("Allow", list_methods(hook));
  return reply;
}

server_response empty_reply(const reply_habits& habits) {
  return {habits.status, habits.body, habits.content_type};
}

void send_reply_to_sender(const api_call& call, workspace_id workspace, const run_id& run,
                          instant until, server_response empty) {
  send_reply_of_run(
      call, workspace, run, until,
      [empty = std::move(empty)](api_call& again, const run_record* found) {
        if (found == nullptr || !has_ended(found->status) || found->status == run_status::succeeded)
          return again.exchange->reply(empty);
        // Its error may quote data that is not the caller's.
        refuse(500, fmt::format("The run {} {} before it replied.", to_string(found->id),
                                found->status == run_status::failed ? "failed" : "was cancelled"));
      });
}

} // namespace reeve::api
