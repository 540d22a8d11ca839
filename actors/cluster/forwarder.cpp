#include "actors/cluster/forwarder.hpp"

namespace reeve {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

/// Long enough for a dead node's shards to be served again.
constexpr duration owner_patience = 12s;

} // namespace

void forwarder::forward(message sent) {
  ++under_way_;
  others_->link.post([this, one = parcel{std::make_shared<message>(std::move(sent)),
                                         clock::now() + owner_patience}] { dispatch(one); });
}

void forwarder::retry_held() {
  for (const auto& one : std::exchange(held_, {}))
    dispatch(one);
}

void forwarder::dispatch(const parcel& one) {
  if (host_->take(*one.sent)) {
    --under_way_;
    return;
  }
  const auto* owner = others_->reachable_owner(shard_of(*one.sent));
  if (owner == nullptr)
    return hold(one);
  ++forwarded_;
  others_->board.ask(*owner, wire::decide{one.sent}, owner_patience,
                     [this, one](wire::reply given) { hear_back(one, std::move(given)); });
}

void forwarder::hear_back(const parcel& one, wire::reply given) {
  auto* decided = std::get_if<response>(&given);
  if (decided != nullptr && decided->code != response_code::unavailable)
    return end(one, std::move(*decided));
  if (std::holds_alternative<wire::not_understood>(given))
    return end(one, unavailable("The node that has this is being upgraded. Try again shortly."));
  doubt_leases_();
  // A message that may have taken effect is sent again only if it has an idempotency key.
  if (std::holds_alternative<wire::not_here>(given) || envelope_of(*one.sent).claim)
    return hold(one);
  end(one, unavailable(node_went_away));
}

void forwarder::hold(const parcel& one) {
  const auto& members = others_->cluster.members;
  if (clock::now() >= one.deadline ||
      (!members.empty() && std::ranges::all_of(members, &cluster_member::draining) &&
       others_->self.draining))
    return end(one, unavailable("No node that serves this can be reached. Try again shortly."));
  held_.push_back(one);
  if (!std::exchange(retry_planned_, true))
    others_->link.post_after(50ms, [this] {
      retry_planned_ = false;
      retry_held();
    });
}

void forwarder::end(const parcel& one, response given) {
  if (const auto& reply = envelope_of(*one.sent).reply)
    reply(std::move(given));
  --under_way_;
}

} // namespace reeve
