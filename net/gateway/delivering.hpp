#pragma once

#include "net/gateway/api_call.hpp"

/// Takes a delivery from its request to the automations that it is for.
namespace reeve::api {

struct delivery_endpoint {
  token_kind kind = token_kind::hook_token;
  int accepted_status = 0;

  /// The endpoint for bearer tokens responds alike to a good token and a bad one.
  [[nodiscard]] server_response unknown() const;
};

// Both are for a worker, once the request's token has proved good.

void deliver_to_webhook(api_call& call, const delivery_endpoint& used,
                        const automation_record& automation);
void deliver_to_listeners(api_call& call, const delivery_endpoint& used, workspace_id workspace,
                          std::shared_ptr<const connector_definition> connector);

} // namespace reeve::api
