#include "runtime/base/json.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"
#include "runtime/cache/value_cache.hpp"
#include "runtime/expression/filter.hpp"
#include "runtime/policy/fair_queue.hpp"
#include "runtime/policy/memory_shares.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace std::chrono_literals;
using limits::megabyte;

namespace {

struct set_observer final : work_observer {
  std::int64_t memory = 0;
  duration time{};
  bool abandoned = false;

  std::int64_t memory_in_use() override { return memory; }
  duration elapsed() override { return time; }
  duration processor_time() override { return time; }
  bool is_abandoned() override { return abandoned; }
};

std::optional<work_tier> tier_asked_by(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const needs_tier& need) {
    return need.tier;
  }
}

} // namespace

TEST_CASE("Light work moves up when it is long or large, and small work stays", "[work]") {
  const auto long_text = '"' + std::string(2 * megabyte, 'x') + '"';
  const auto in_light = [](const std::function<void()>& work) {
    return tier_asked_by([&] {
      const work_meter light;
      work();
    });
  };
  CHECK(in_light([] { return parse_json(R"({"order": [1, 2, 3]})"); }) == std::nullopt);
  CHECK(in_light([&] { return parse_json(long_text); }) == work_tier::medium);
  CHECK(in_light([] { expect_memory(10 * megabyte); }) == work_tier::medium);
  CHECK(in_light(leave_light_tier) == work_tier::medium);
  CHECK(tier_asked_by([&] { return parse_json(long_text); }) == std::nullopt);
}

TEST_CASE("Past its memory medium work moves up, and large work fails", "[work]") {
  set_observer seen;
  seen.memory = 8 * megabyte;
  const json::value large(std::string(3 * megabyte, 'x'));
  {
    const work_meter medium{work_tier::medium, 10 * megabyte, seen};
    CHECK(tier_asked_by([] { expect_memory(megabyte); }) == std::nullopt);
    CHECK(tier_asked_by([&] { copy_of(large); }) == work_tier::large);
  }
  const work_meter last{work_tier::large, 10 * megabyte, seen};
  CHECK_THROWS_WITH(copy_of(large), Catch::Contains("10 MB") && Catch::Contains("--memory-limit"));
  const untouched_memory spare{2 * megabyte};
  CHECK(copy_of(large) == large);
}

TEST_CASE("Each step has the cap on work to itself", "[work]") {
  set_observer seen;
  const work_meter meter{work_tier::medium, megabyte, seen};
  CHECK_FALSE(has_worked_enough());
  for (int step = 0; step < 3; ++step) {
    begin_step_work();
    spend_work(limits::work_in_step);
  }
  CHECK(has_worked_enough());
  CHECK_THROWS_AS(spend_work(limits::work_in_step / 100), resource_limit);
}

TEST_CASE("Processor time ends a step whose work was underrated", "[work]") {
  set_observer seen;
  const work_meter meter{work_tier::medium, megabyte, seen};
  seen.time = 15s;
  begin_step_work();
  seen.time = 30s;
  CHECK_NOTHROW(spend_work(megabyte));
  seen.time = 36s;
  CHECK_THROWS_AS(spend_work(megabyte), resource_limit);
}

TEST_CASE("A pattern that could take minutes is refused before it is tried", "[work]") {
  const json::value data = json::object{{"text", std::string(20 * megabyte, 'a')}};
  const auto costly = filter::parse(R"(text matches "[ab]*a[ab]{1000}[ab]{1000}[ab]{1000}c")");
  const auto cheap = filter::parse(R"(text matches "^a+")");
  set_observer seen;
  const work_meter meter{work_tier::large, 1024 * megabyte, seen};
  CHECK(*cheap->decide(value_scope{data}, filter::purpose::condition));
  CHECK_THROWS_AS(costly->decide(value_scope{data}, filter::purpose::condition), resource_limit);
}

TEST_CASE("Work is interrupted when it is abandoned or its time is up", "[work]") {
  set_observer seen;
  const work_meter meter{work_tier::medium, megabyte, seen};
  interrupt_work_after(2s);
  seen.time = 1s;
  CHECK_NOTHROW(spend_work(megabyte));
  if (GENERATE(true, false))
    seen.abandoned = true;
  else
    seen.time = 3s;
  CHECK_THROWS_AS(spend_work(megabyte), work_interrupted);
}

TEST_CASE("Workspaces take turns, and the automations within each", "[work]") {
  fair_queue<std::string> queue;
  const auto push = [&queue](std::uint64_t workspace, std::uint64_t automation, const char* item) {
    queue.push({workspace_id{workspace}, automation_id{automation}}, item);
  };
  for (const auto* item : {"a1", "a2", "a3"})
    push(1, 1, item);
  push(1, 2, "b1");
  push(2, 3, "c1");
  push(2, 3, "c2");
  CHECK_FALSE(queue.pop([](const work_owner&) { return false; }));
  std::string order;
  while (const auto next = queue.pop([](const work_owner&) { return true; }))
    order += next->second + " ";
  CHECK(order == "a1 c1 b1 c2 a2 a3 ");
}

TEST_CASE("The value cache keeps what was last used, within its size", "[work]") {
  value_cache cache{5 * megabyte};
  std::string parsed;
  const auto get = [&](const std::string& name) {
    return cache.get(name, [&] {
      parsed += name;
      return json::value(std::string(2 * megabyte, name.front()));
    });
  };
  for (const auto* name : {"a", "b", "a", "c", "a", "b"})
    CHECK(get(name)->get_string().front() == *name);
  CHECK(parsed == "abcb");
  CHECK(cache.drop_unused());
  CHECK_FALSE(cache.drop_unused());
  get("b");
  CHECK(parsed == "abcbb");
}

TEST_CASE("The shares fit the limit, and a run's never falls as the limit rises", "[work]") {
  const std::size_t cores = GENERATE(1, 2, 64);
  std::size_t earlier = 0;
  for (auto limit = 256 * megabyte; limit < 500'000 * megabyte; limit += limit / 7) {
    const auto of = shares_of(limit, cores);
    CHECK(of.large_work * of.large_threads + of.medium_work * of.medium_threads + of.parsed_values +
              of.run_memos + of.definitions + of.event_bodies + of.held_replies +
              of.request_bodies + of.call_bodies + of.pending_writes + of.store_caches <
          limit);
    CHECK(of.large_work >= earlier);
    earlier = of.large_work;
  }
}
