#include "actors/scripts/heap.hpp"

#include <catch2/catch.hpp>

#include <cstring>
#include <random>

namespace reeve::scripts {
namespace {

TEST_CASE("a heap's blocks keep their bytes, and a roll-back restores the committed ones",
          "[scripts]") {
  struct block {
    void* start;
    std::string content;
  };
  heap memory{std::size_t{64} << 20, false, [] {}};
  std::mt19937 random{17}; // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::vector<block> live;
  const auto are_intact = [&live] {
    return std::ranges::all_of(live, [](const block& each) {
      return std::memcmp(each.start, each.content.data(), each.content.size()) == 0;
    });
  };
  const auto churn = [&] {
    for (int round = 0; round < 1500; ++round) {
      const std::size_t size = 1 + random() % (std::size_t{1} << (random() % 18));
      if (live.size() < 50) {
        live.push_back({memory.allocate(size), {}});
      } else {
        std::swap(live[random() % live.size()], live.back());
        if (random() % 2 == 0) {
          memory.release(live.back().start);
          live.pop_back();
          continue;
        }
        live.back().start = memory.resize(live.back().start, size);
        live.back().content.resize(std::min(size, live.back().content.size()));
        REQUIRE(are_intact());
      }
      REQUIRE(heap::size_of(live.back().start) >= size);
      live.back().content.assign(size, static_cast<char>(random()));
      std::memcpy(live.back().start, live.back().content.data(), size);
    }
  };

  churn();
  memory.commit();
  const auto base = live;
  churn();
  memory.commit();
  const auto committed = live;
  churn();
  REQUIRE(memory.roll_back({}));
  live = committed;
  CHECK(are_intact());
  memory.return_to_base();
  live = base;
  CHECK(are_intact());
  memory.set_limit(1 << 20);
  CHECK_THROWS_AS(memory.allocate(2 << 20), heap_full);
  CHECK_THROWS_AS(memory.allocate(SIZE_MAX), heap_full);
}

} // namespace
} // namespace reeve::scripts
