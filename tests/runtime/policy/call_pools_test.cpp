#include "runtime/policy/call_pools.hpp"

#include "runtime/base/limits.hpp"

#include <catch2/catch.hpp>

#include <vector>

namespace reeve {
namespace {

work_owner pool_user(std::uint64_t workspace, std::uint64_t automation) {
  return {workspace_id{workspace}, automation_id{automation}};
}

struct pools_in_use {
  std::vector<ticket_ptr> fill(const work_owner& owner, const call_needs& needs) const {
    std::vector<ticket_ptr> held;
    while (auto ticket = pools->claim(owner, needs))
      held.push_back(std::move(ticket));
    return held;
  }

  run_id wait(const work_owner& owner, const call_needs& needs) {
    const run_id run{instant{duration{++runs}}, owner.automation};
    pools->wait_in_line(run, owner, needs);
    return run;
  }

  const call_needs command = needs_of(sandbox_request{});
  std::shared_ptr<call_pools> pools = std::make_shared<call_pools>(1000, 64 * limits::megabyte);
  std::vector<std::pair<run_id, ticket_ptr>> turns;
  std::shared_ptr<void> handler = pools->on_turn(
      [this](const run_id& run, ticket_ptr ticket) { turns.emplace_back(run, std::move(ticket)); });
  std::int64_t runs = 0;
};

} // namespace

TEST_CASE_METHOD(pools_in_use, "whoever fills a pool leaves room for the next", "[shares]") {
  const auto first = fill(pool_user(1, 1), command);
  const auto second = fill(pool_user(1, 2), command);
  const auto third = fill(pool_user(1, 3), command);
  CHECK(std::vector{first.size(), second.size(), third.size()} ==
        std::vector<std::size_t>{16, 2, 1});
  CHECK(pools->claim(pool_user(2, 4), command));
  CHECK(pools->claim(pool_user(1, 1), {"http://127.0.0.1:1"}));
}

TEST_CASE_METHOD(pools_in_use, "runs get their turns in order, unless they left", "[shares]") {
  auto held = fill(pool_user(1, 1), command);
  const auto first = wait(pool_user(1, 1), command);
  const auto gone = wait(pool_user(1, 1), command);
  const auto last = wait(pool_user(1, 1), command);
  pools->wait_in_line(first, pool_user(1, 1), command);
  pools->leave_line(gone);
  CHECK(pools->runs_waiting(automation_id{1}) == 2);
  CHECK(turns.empty());

  held.pop_back();
  REQUIRE(turns.size() == 1);
  CHECK(turns[0].first == first);
  CHECK_FALSE(pools->claim(pool_user(1, 1), command));

  held.clear();
  REQUIRE(turns.size() == 2);
  CHECK(turns[1].first == last);
}

TEST_CASE_METHOD(pools_in_use, "turns that nobody takes pass down a long line", "[shares]") {
  auto held = fill(pool_user(1, 1), command);
  while (runs < 50'000)
    wait(pool_user(1, 1), command);
  handler.reset();
  held.clear();
  CHECK(pools->runs_waiting(automation_id{1}) == 0);
  CHECK(fill(pool_user(1, 1), command).size() == 16);
}

TEST_CASE_METHOD(pools_in_use, "a large request is not passed by smaller ones", "[shares]") {
  const call_needs modest{.destination = "here", .bytes = limits::megabyte};
  const call_needs huge{.destination = "here", .bytes = 100 * limits::megabyte};
  auto held = fill(pool_user(1, 1), modest);
  wait(pool_user(1, 1), huge);
  held.resize(1);
  CHECK_FALSE(pools->claim(pool_user(1, 1), modest));
  CHECK(pools->claim(pool_user(1, 1), {"here"}));
  held.clear();
  CHECK(turns.size() == 1);
}

} // namespace reeve
