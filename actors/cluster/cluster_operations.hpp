#pragma once

#include "actors/cluster/peers.hpp"
#include "actors/inspection.hpp"

/// Queries that go to all nodes. Each is called in the link's actor, and may finish on any thread.
namespace reeve {

void survey_cluster(peers& others, node_status own, std::function<void(survey)> done);

void list_cluster_actors(peers& others, shard_host& host, const wire::list_actors& wanted,
                         std::function<void(std::vector<actor_report>)> done);

void order_cluster_actor(peers& others, shard_host& host, const wire::order_actor& wanted,
                         std::function<void(actor_inspection)> done);

/// Sends a request that may be repeated to every other member. `done` runs, in the link's actor,
/// once each has replied `done` or has left, unless `deadline` passes first.
void ask_others(peers& others, const wire::request& asked,
                std::chrono::steady_clock::time_point deadline, std::function<void()> done);

} // namespace reeve
