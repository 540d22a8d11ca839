#include "actors/cluster/cluster_operations.hpp"

namespace reeve {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr duration patience = 2s;

node_status unheard(const membership& cluster, const cluster_member& member) {
  return {{.id = member.id,
           .address = member.address,
           .url = member.url,
           .version = member.version,
           .started_at = member.started_at,
           .shards = cluster.shards_of(member.id)}};
}

survey joined(const membership& cluster, std::vector<node_status> statuses) {
  std::ranges::sort(statuses, {}, [](const node_status& one) { return one.node.id; });
  survey all;
  for (shard_id shard = 0; shard < shard_count; ++shard)
    all.shards.push_back({.shard = shard, .epoch = cluster.shards.at(shard).epoch});
  for (auto& [node, held] : statuses) {
    for (auto& one : all.shards)
      if (node.state == node_state::unreachable && one.node.empty() &&
          cluster.shards.at(one.shard).owner == node.id)
        one = {one.shard, node.id, one.epoch, shard_state::unreachable};
    for (auto& one : held)
      if (one.epoch >= all.shards.at(one.shard).epoch)
        all.shards.at(one.shard) = std::move(one);
    all.nodes.push_back(std::move(node));
  }
  return all;
}

void ask_until_done(peers& others, const std::string& process, const wire::request& asked,
                    clock::time_point deadline, const std::function<void()>& done) {
  if (std::ranges::count(others.cluster.members, process, &cluster_member::process) == 0)
    return done();
  if (clock::now() >= deadline)
    return;
  others.board.ask(process, asked, patience, [=, &others](const wire::reply& given) {
    if (std::holds_alternative<wire::done>(given))
      return done();
    others.link.post_after(
        20ms, [=, &others] { ask_until_done(others, process, asked, deadline, done); });
  });
}

} // namespace

void survey_cluster(peers& others, node_status own, std::function<void(survey)> done) {
  const auto members = others.others();
  const auto add = gathering<node_status>(
      members.size() + 1, [&others, done = std::move(done)](std::vector<node_status> statuses) {
        done(joined(others.cluster, std::move(statuses)));
      });
  add({std::move(own)});
  for (const auto& member : members)
    others.board.ask(member.process, wire::give_status{}, patience,
                     [&others, add, member](wire::reply given) {
                       auto* status = std::get_if<node_status>(&given);
                       if (status != nullptr)
                         status->node.self = false;
                       add({status != nullptr ? *status : unheard(others.cluster, member)});
                     });
}

void list_cluster_actors(peers& others, shard_host& host, const wire::list_actors& wanted,
                         std::function<void(std::vector<actor_report>)> done) {
  const auto members = others.others();
  const auto add = gathering<actor_report>(members.size() + 1, std::move(done));
  list_own_actors(host, others.self.id, wanted.shard, wanted.limit, add);
  for (const auto& member : members)
    others.board.ask(member.process, wanted, patience, [add](wire::reply given) {
      auto* actors = std::get_if<std::vector<actor_report>>(&given);
      add(actors != nullptr ? std::move(*actors) : std::vector<actor_report>{});
    });
}

void order_cluster_actor(peers& others, shard_host& host, const wire::order_actor& wanted,
                         std::function<void(actor_inspection)> done) {
  const auto* owner = others.reachable_owner(shard_of(wanted.actor));
  if (owner == nullptr)
    return order_own_actor(host, others.self.id, wanted.actor, wanted.what, std::move(done));
  others.board.ask(*owner, wanted, patience,
                   [actor = wanted.actor, done = std::move(done)](wire::reply given) {
                     auto* found = std::get_if<actor_inspection>(&given);
                     done(found != nullptr ? std::move(*found)
                                           : actor_inspection{response_code::unavailable, {actor}});
                   });
}

void ask_others(peers& others, const wire::request& asked, clock::time_point deadline,
                std::function<void()> done) {
  const auto members = others.others();
  const auto count_one = [missing = std::make_shared<std::size_t>(members.size() + 1),
                          done = std::move(done)] {
    if (--*missing == 0)
      done();
  };
  for (const auto& member : members)
    ask_until_done(others, member.process, asked, deadline, count_one);
  count_one();
}

} // namespace reeve
