#include "runtime/cluster/membership.hpp"

#include <catch2/catch.hpp>

using namespace reeve;

namespace {

struct nodes {
  membership cluster;
  std::set<std::string> everyone;

  explicit nodes(char count) {
    for (char name = 'a'; name < 'a' + count; ++name) {
      cluster.members.push_back({.id = {name}, .process = {name}});
      everyone.insert({name});
    }
  }
};

} // namespace

TEST_CASE("fair shares add up to all shards, and differ by one at most", "[cluster]") {
  const nodes all{static_cast<char>(GENERATE(range(1, 20)))};
  std::vector<std::size_t> shares;
  std::size_t sum = 0;
  for (const auto& member : all.cluster.members)
    sum += shares.emplace_back(fair_share(all.cluster, member.id, all.everyone));
  CHECK(sum == shard_count);
  CHECK(std::ranges::max(shares) - std::ranges::min(shares) <= 1);
}

TEST_CASE("a node gives nothing to one that it cannot reach", "[cluster]") {
  const nodes all{3};
  CHECK(fair_share(all.cluster, "a", {"b"}) == 32);
  CHECK(fair_share(all.cluster, "c", {}) == 64);
  CHECK(fair_share(all.cluster, "stranger", all.everyone) == 0);
}

TEST_CASE("a drained node serves only if no other would", "[cluster]") {
  nodes all{2};
  all.cluster.members[0].draining = true;
  CHECK(fair_share(all.cluster, "a", all.everyone) == 0);
  CHECK(fair_share(all.cluster, "b", all.everyone) == 64);
  all.cluster.members.pop_back();
  CHECK(fair_share(all.cluster, "a", all.everyone) == 64);
}
