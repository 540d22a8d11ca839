#include "actors/conflict_fence.hpp"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>
#include <thread>

using namespace reeve;

namespace {

/// Whether the batch was submitted, which is also what the fence must say.
bool submits(conflict_fence& fence, const shared_rows& used, std::uint64_t noted) {
  bool was_submitted = false;
  const bool passed = fence.pass(used, noted, [&] { return was_submitted = true; });
  CHECK(passed == was_submitted);
  return was_submitted;
}

} // namespace

TEST_CASE("a decision is refused only if a row that it read has changed since", "[fence]") {
  conflict_fence fence;
  const auto noted = fence.changes();
  REQUIRE(submits(fence, {.read = {1, 2}, .changed = {1}}, noted));
  CHECK_FALSE(submits(fence, {.read = {3, 1}, .changed = {3}}, noted));
  CHECK(submits(fence, {.read = {2, 3}}, noted));
  CHECK(submits(fence, {.changed = {1}}, noted));
  CHECK(submits(fence, {}, noted));
  CHECK(submits(fence, {.read = {1}, .changed = {1}}, fence.changes()));
}

TEST_CASE("a batch that was not submitted changes no row", "[fence]") {
  conflict_fence fence;
  const auto noted = fence.changes();
  CHECK_FALSE(fence.pass({.changed = {1}}, noted, [] { return false; }));
  CHECK_FALSE(fence.pass({}, noted, [] { return false; }));
  CHECK(submits(fence, {.read = {1}}, noted));
}

TEST_CASE("a change that the fence has forgotten still refuses an older decision", "[fence]") {
  conflict_fence fence;
  const auto noted = fence.changes();
  shared_rows many{.changed = std::vector<std::size_t>(50'000)};
  std::iota(many.changed.begin(), many.changed.end(), 1);
  REQUIRE(submits(fence, many, noted));
  const auto later = fence.changes();
  REQUIRE(submits(fence, {.changed = {0}}, later));
  CHECK_FALSE(submits(fence, {.read = {1}}, noted));
  CHECK(submits(fence, {.read = {1}}, later));
  CHECK_FALSE(submits(fence, {.read = {0}}, later));
}

TEST_CASE("decisions that overlap at random pass exactly if what they read is current", "[fence]") {
  struct decision {
    std::uint64_t noted = 0;
    std::size_t row = 0;
    int seen = 0;
  };
  std::mt19937 random{17}; // NOLINT(cert-msc*): the same order every time.
  conflict_fence fence;
  std::array<int, 4> rows{};
  std::array<std::optional<decision>, 5> open;
  int refused = 0;
  for (int move = 0; move < 2'000; ++move) {
    auto& one = open.at(random() % open.size());
    if (!one) {
      const auto row = random() % rows.size();
      one = {fence.changes(), row, rows.at(row)};
      continue;
    }
    const auto [noted, row, seen] = *std::exchange(one, std::nullopt);
    const bool is_current = rows.at(row) == seen;
    REQUIRE(submits(fence, {{row}, {row}}, noted) == is_current);
    ++(is_current ? rows.at(row) : refused);
  }
  CHECK(refused > 0);
}

TEST_CASE("threads that add to one row through the fence lose nothing", "[fence]") {
  constexpr int threads = 4;
  constexpr int additions = 2'000;
  conflict_fence fence;
  std::atomic<int> row{0};
  const auto add_one = [&] {
    const auto noted = fence.changes();
    const int seen = row;
    return fence.pass({{1}, {1}}, noted, [&] {
      row = seen + 1;
      return true;
    });
  };
  std::vector<std::jthread> adders;
  for (int count = 0; count < threads; ++count)
    adders.emplace_back([&] {
      for (int left = additions; left > 0;)
        left -= add_one() ? 1 : 0;
    });
  adders.clear();
  CHECK(row == threads * additions);
}
