#include "actors/inspection.hpp"

#include <unistd.h>

#include <fstream>

namespace reeve {
namespace {

std::uint64_t resident_bytes() {
  std::uint64_t all_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> all_pages >> resident_pages;
  return resident_pages * ::sysconf(_SC_PAGESIZE);
}

shard_report report_on(shard_host& host, shard_id shard, const std::string& node) {
  const auto& slot = host.slot(shard);
  return {.shard = shard,
          .node = node,
          .epoch = slot.epoch,
          .state =
              slot.phase == shard_phase::serving ? shard_state::serving : shard_state::draining,
          .actors = host.tree().children_of(shard),
          .calls = slot.calls.open(),
          .load = {slot.under_way, slot.decided.total(), slot.decided.per_second(host.now())}};
}

/// A run can wait for a call without having an actor, as when its automation made that call. Such a
/// run is still reported as active.
void add_calling_runs(std::vector<actor_report>& actors, const in_flight_calls::call_set& calls,
                      std::size_t limit) {
  auto unlisted = calls.groups();
  for (const auto& actor : actors)
    if (const auto* run = std::get_if<run_id>(&actor.address))
      unlisted.erase(to_bytes(*run));
  for (const auto& run : unlisted)
    if (actors.size() < limit)
      actors.push_back({.address = run_id_from_bytes(run), .state = actor_state::calling});
}

} // namespace

node_status status_of(shard_host& host, node_report identity) {
  node_status status{std::move(identity)};
  auto& node = status.node;
  for (shard_id shard = 0; shard < shard_count; ++shard) {
    auto one = report_on(host, shard, node.id);
    node.actors += one.actors;
    node.calls += one.calls;
    node.load.mailbox += one.load.mailbox;
    node.load.messages += one.load.messages;
    node.load.per_second += one.load.per_second;
    if (host.slot(shard).is_held())
      status.shards.push_back(std::move(one));
  }
  node.shards = status.shards.size();
  if (node.state == node_state::draining && node.shards == 0 && !host.has_calls())
    node.state = node_state::drained;
  if (node.state == node_state::ready && host.is_safe())
    node.state = node_state::safe;
  node.memory_bytes = resident_bytes();
  host.add_counts(node);
  return status;
}

void list_own_actors(shard_host& host, const std::string& node, std::optional<shard_id> shard,
                     std::size_t limit, std::function<void(std::vector<actor_report>)> done) {
  const auto add = gathering<actor_report>(
      shard ? 1 : shard_count, [node, done = std::move(done)](std::vector<actor_report> actors) {
        for (auto& actor : actors)
          actor.node = node;
        done(std::move(actors));
      });
  for (shard_id each = 0; each < shard_count; ++each)
    if (each == shard.value_or(each))
      host.tree().list_children(each, limit,
                                [&host, each, limit, add](std::vector<actor_report> actors) {
                                  add_calling_runs(actors, host.slot(each).calls, limit);
                                  add(std::move(actors));
                                });
}

void order_own_actor(shard_host& host, const std::string& node, const actor_address& actor,
                     actor_order what, std::function<void(actor_inspection)> done) {
  if (!host.slot(shard_of(actor)).is_held())
    return done({.code = response_code::unavailable, .actor = {actor}});
  host.tree().order_child(
      actor, what, [&host, node, what, done = std::move(done)](actor_inspection found) {
        found.actor.node = node;
        if (what == actor_order::trace)
          found.trace = host.traces().follow(found.actor.address, host.now());
        const auto* run = std::get_if<run_id>(&found.actor.address);
        if (run != nullptr && found.actor.state == actor_state::passive &&
            host.slot(shard_of(found.actor.address)).calls.groups().contains(to_bytes(*run)))
          found.actor.state = actor_state::calling;
        if (what == actor_order::restart && run != nullptr)
          host.send(run_message{*run, resume_run{}});
        done(std::move(found));
      });
}

} // namespace reeve
