#include "net/gateway/workspace_shares.hpp"

#include "net/gateway/api_call.hpp"
#include "runtime/calls/call_needs.hpp"

#include <functional>

namespace reeve::api {
namespace {

/// What the path names stands for the automation. A webhook's token stands for its workspace too,
/// which is not known before the store is read.
work_owner sender_of(const api_call& call) {
  // Anybody can guess the name in `/mcp/NAME`, and other workspaces have it too.
  const bool is_named = !call.names.empty() && call.incoming().segments.front() != "mcp";
  const std::string_view name = is_named      ? call.names.front()
                                : call.caller ? std::string_view{}
                                              : call.bearer();
  const auto hash = std::hash<std::string_view>{}(name);
  return {call.caller ? call.workspace() : static_cast<workspace_id>(hash),
          static_cast<automation_id>(hash)};
}

} // namespace

std::shared_ptr<void> request_pool::claim(const work_owner& owner, std::size_t amount) {
  const std::lock_guard lock{state_->mutex};
  if (!state_->pool.has_room(owner, amount))
    return nullptr;
  state_->pool.take(owner, amount);
  return {state_.get(), [kept = state_, owner, amount](void* /*state*/) {
            const std::lock_guard giving_back{kept->mutex};
            kept->pool.give_back(owner, amount);
          }};
}

void claim_pending_share(api_call& call) {
  struct counted_exchange {
    exchange_ptr inner;
    std::shared_ptr<void> share;
  };
  auto share = call.api->pending_requests.claim(sender_of(call));
  if (!share)
    refuse(429, "This sender has its share of the server's requests under way. Try again shortly.");
  // Some replies keep only the exchange, so the share has to live with that.
  const auto counted =
      std::make_shared<counted_exchange>(counted_exchange{call.exchange, std::move(share)});
  call.exchange = {counted, counted->inner.get()};
  call.share = {counted, &counted->share};
}

bool claim_held_share(api_call& call, const work_owner& owner) {
  if (call.is_held)
    return true;
  auto share = call.api->held_requests.claim(owner);
  if (share && call.share)
    *call.share = share;
  call.is_held = share != nullptr;
  return call.is_held;
}

void refuse_to_hold() {
  refuse(429, "This automation, or its workspace, has its share of the server's streams and "
              "waiting requests open. Try again shortly.");
}

std::shared_ptr<void> claim_event_share(const api_call& call, const run_id& run,
                                        std::size_t bytes) {
  if (bytes <= small_call_bytes)
    return nullptr;
  auto share = call.api->event_bytes.claim({call.workspace(), run.owner()}, bytes);
  if (!share)
    refuse(429, "This automation's runs have not yet taken the large events that were sent to "
                "them. Try again shortly.");
  return share;
}

} // namespace reeve::api
