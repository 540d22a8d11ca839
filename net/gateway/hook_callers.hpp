#pragma once

#include "net/gateway/api_call.hpp"

/// What a webhook says to its callers, apart from taking their deliveries.
namespace reeve::api {

/// Applies `methods` and `origins`. False if it has answered a HEAD or a preflight, which start
/// nothing. From here on, every response to a listed origin lets its page read it.
[[nodiscard]] bool admit_caller(api_call& call, const webhook_stimulus& hook);

/// The response to any request but a POST at a URL that takes none such, or does not exist.
server_response unwanted_method(const request& incoming, const webhook_stimulus& hook = {});

server_response empty_reply(const reply_habits& habits);

/// Sends the reply of the delivery's run, or else an empty one, or 500 if the run has failed.
void send_reply_to_sender(const api_call& call, workspace_id workspace, const run_id& run,
                          instant until, server_response empty);

} // namespace reeve::api
