#include "actors/scripts/lanes.hpp"
#include "actors/scripts/script_pool.hpp"
#include "tests/actors/scripts/support.hpp"
#include "tests/support/launcher.hpp"

#include <catch2/catch.hpp>

#include <condition_variable>
#include <csignal>
#include <future>
#include <set>

namespace reeve::testing {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using texts = std::vector<std::string>;

constexpr std::size_t gigabyte = std::size_t{1} << 30;
/// Only a test that has already failed waits this long.
constexpr auto patience = 120s;

/// Notes the workers that a pool starts.
class watching_launcher final : public launcher {
public:
  struct launched {
    launch_spec spec;
    int pid;
  };

  result<std::unique_ptr<process_tree>> launch(const launch_spec& spec,
                                               std::function<void(int)> ended) override {
    auto changed = spec;
    if (!stand_in.empty())
      changed.command = stand_in;
    auto tree = shared_launcher().launch(changed, std::move(ended));
    const std::scoped_lock lock{mutex_};
    all_.push_back({spec, tree ? (*tree)->pid() : 0});
    changed_.notify_all();
    return tree;
  }
  result<descriptor> socket_in_network_of(int /*pid*/) override { return fault{"not needed"}; }

  std::size_t count() {
    const std::scoped_lock lock{mutex_};
    return all_.size();
  }
  /// Waits for that launch, counted from zero.
  launched at(std::size_t index) {
    std::unique_lock lock{mutex_};
    REQUIRE(changed_.wait_for(lock, patience, [&] { return all_.size() > index; }));
    return all_[index];
  }

  std::vector<std::string> stand_in;

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<launched> all_;
};

work_owner owner_of(std::uint64_t workspace, std::uint64_t automation) {
  return {workspace_id{workspace}, automation_id{automation}};
}

script_results await(std::future<script_results>& coming) {
  REQUIRE(coming.wait_for(patience) == std::future_status::ready);
  return coming.get();
}

struct pool_rig {
  std::future<script_results> start(script_job job, std::string group = "group",
                                    work_owner owner = owner_of(1, 1)) const {
    auto promise = std::make_shared<std::promise<script_results>>();
    auto coming = promise->get_future();
    pool->run(std::move(group), owner, std::move(job),
              [promise](script_results results) { promise->set_value(std::move(results)); });
    return coming;
  }
  [[nodiscard]] texts run(script_job job, work_owner owner = owner_of(1, 1)) const {
    auto coming = start(std::move(job), "group", owner);
    const auto results = await(coming);
    REQUIRE(results);
    return shown(results);
  }

  watching_launcher launches;
  std::unique_ptr<script_runner> pool = make_script_pool(launches, {2, gigabyte});
};

/// The tasks around an endless one keep their results, whether it is needed or works ahead.
void check_is_stopped(const pool_rig& rig, const std::string& endless) {
  auto job = job_of({task_of("=1"), task_of(endless), task_of("=3")});
  job.tasks[1].cpu_limit = 30ms;
  job.tasks[1].may_fail = true;
  const auto results = rig.run(job);
  REQUIRE(results.size() == 3);
  CHECK_THAT(results[1], Contains("over limit") && Contains("30ms of CPU time"));
  CHECK(results[2] == "3");
  job.needed = 1;
  CHECK(rig.run(job) == texts{"1"});
}

TEST_CASE_METHOD(pool_rig, "a pool starts workers as they are needed, apart for each workspace",
                 "[scripts]") {
  pool->abort("nothing");
  CHECK(launches.count() == 0);
  CHECK(run(job_of({task_of("=1")})) == texts{"1"});
  const auto before = launches.count();
  CHECK(run(job_of({task_of("=2")}), owner_of(2, 1)) == texts{"2"});
  CHECK(launches.count() > before);
  CHECK(launches.at(0).spec.environment.empty());
  CHECK(launches.at(0).spec.descriptors.size() == 1);
  CHECK(run(job_of({})).empty());
}

TEST_CASE_METHOD(pool_rig, "a confined worker has zones, locales, hashes and logs", "[scripts]") {
  auto coming = start(job_of(
      {task_of(
           "console.log('a'); console.log(''); return [date(new Date(), '%H %Z', 'Asia/Tokyo'), "
           "new Date().toLocaleString('de', {timeZone: 'America/Chicago'}), "
           "'ä'.localeCompare('b'), "
           "(1e3).toLocaleString(), sha256('').slice(0, 4), new Date(2027, 0).getHours()]"),
       task_of("\nnull.x")}));
  const auto results = await(coming);
  CHECK(shown(results) == texts{R"(["18 JST","4.1.2027, 03:00:00",-1,"1,000","e3b0",0])",
                                "error in line 2: TypeError: cannot read property 'x' of null"});
  CHECK(results->at(0).logs == texts{"a", ""});
}

TEST_CASE_METHOD(pool_rig, "each of many jobs gets its own results and uuids", "[scripts]") {
  const auto task = task_of("=[index, uuid()]", {0});
  std::vector<std::future<script_results>> coming;
  coming.reserve(300);
  for (std::uint64_t index = 0; index < 300; ++index)
    coming.push_back(start(job_of({task}, {input_of({"index"}, std::to_string(index))}),
                           std::to_string(index), owner_of(index % 2, index % 3)));
  std::set<std::string> uuids;
  for (std::size_t index = 0; index < coming.size(); ++index) {
    const auto json = await(coming[index])->at(0).json;
    CHECK(json.starts_with(fmt::format("[{},", index)));
    uuids.insert(json.substr(json.find('"')));
  }
  CHECK(uuids.size() == coming.size());
}

TEST_CASE_METHOD(pool_rig, "a long job keeps its order, chain and draws over many turns",
                 "[scripts]") {
  auto job = job_of({task_of("=[0, uuid()]")});
  const auto next = task_of("=item[1] === uuid() ? [item[0] + 1, item[1]] : null");
  for (std::uint32_t index = 0; index < 2500; ++index) {
    job.inputs.push_back({.place = {"item"}, .result_of = index});
    job.tasks.emplace_back(next).inputs = {index};
  }
  job.needed = job.tasks.size();
  const auto results = run(std::move(job));
  REQUIRE(results.size() == 2501);
  CHECK(results.back() == "[2500" + results.front().substr(2));
}

TEST_CASE_METHOD(pool_rig, "every task gets a kept input as it was, whatever the last one changed",
                 "[scripts]") {
  // The larger takes a worker with the full heap.
  const std::size_t count = GENERATE(as<std::size_t>{}, 5'000, 150'000);
  const auto rows = input_of({"steps", "big"}, rows_of(count), "rows");
  const auto look = task_of("const all = steps.big; return [Array.isArray(all), all.length, "
                            "all[0].id, all.at(-1).id, all[4000].price, typeof left]",
                            {0});
  const auto clean = fmt::format(R"([true,{},0,{},4000.5,"undefined"])", count, count - 1);
  for (const std::string spoil :
       {"steps.big[4000].price = globalThis.left = 0; return 1",
        "for (const row of steps.big.reverse()) row.price = row.id = null; return 1",
        "steps.big.length = 0; return 1"})
    CHECK(run(job_of({look, task_of(spoil, {0}), look}, {rows})) == texts{clean, "1", clean});
  CHECK((run(job_of({task_of("=steps.big", {0})}, {rows})).at(0) == rows.json));
}

TEST_CASE_METHOD(pool_rig, "a worker that keeps only some inputs is sent the others again",
                 "[scripts]") {
  const auto task = task_of("=item[0] + item.length", {0});
  for (int round = 0; round < 14; ++round) {
    const auto letter = static_cast<char>('a' + round % 7);
    const auto text = '"' + std::string(1'000'000, letter) + '"';
    CHECK(run(job_of({task}, {input_of({"item"}, text, {letter})})) ==
          texts{fmt::format(R"("{}1000000")", letter)});
  }
}

TEST_CASE_METHOD(pool_rig, "a task gets its whole time and memory, and no more", "[scripts]") {
  CHECK(run(job_of({task_of("let n = 0; while (n < 5e6) n++; return n"),
                    task_of("=new Uint8Array(1e8).length"), task_of("=3")})) ==
        texts{"5000000", "100000000", "3"});
  CHECK_THAT(run(job_of({task_of("=new Uint8Array(3e8).length")})).at(0), Contains("256 MB"));
  CHECK_THAT(run(job_of({task_of("const f = () => f() + 1; f()")})).at(0), Contains("stack"));
  check_is_stopped(*this, "for (;;);");
}

// ThreadSanitizer, which leaves this tag out, would hold the watchdog's signal back.
TEST_CASE_METHOD(pool_rig, "a loop inside the engine ends with its worker", "[scripts][launcher]") {
  check_is_stopped(*this, "=[].indexOf.call({length: 2 ** 50}, 1)");
}

TEST_CASE_METHOD(pool_rig, "endless loops hold up no other automation, and can be aborted",
                 "[scripts]") {
  std::vector<std::future<script_results>> loops;
  loops.reserve(100);
  for (int count = 0; count < 100; ++count)
    loops.push_back(start(job_of({task_of("for (;;);")}), count > 0 ? "loops" : "last"));
  CHECK(run(job_of({task_of("=1")}), owner_of(1, 2)) == texts{"1"});
  CHECK(run(job_of({task_of("let n = 0; while (n < 5e6) n++; return 2")}), owner_of(1, 2)) ==
        texts{"2"});
  pool->abort("loops");
  for (auto& loop : std::span{loops}.subspan(1))
    CHECK(await(loop) == nullptr);
  CHECK(loops[0].wait_for(0s) == std::future_status::timeout);
  pool.reset();
  CHECK(await(loops[0]) == nullptr);
}

TEST_CASE_METHOD(pool_rig, "a job outlives a killed worker, but not three", "[scripts]") {
  auto endless = start(job_of({task_of("for (;;);")}));
  // The first worker is the quick one, which hands the loop on.
  for (std::size_t index = 1; index <= 3; ++index)
    REQUIRE(kill(launches.at(index).pid, SIGKILL) == 0);
  CHECK_THAT(shown(await(endless)).at(0), Contains("over limit") && Contains("died 3 times"));

  // A stopped worker takes the job, and dies with it.
  const auto next = launches.count();
  CHECK(run(job_of({task_of("=1")}), owner_of(2, 1)) == texts{"1"});
  REQUIRE(kill(launches.at(next).pid, SIGSTOP) == 0);
  auto held_up = start(job_of({task_of("=2"), task_of("=3")}), "group", owner_of(2, 1));
  CHECK(run(job_of({task_of("=1")})) == texts{"1"});
  REQUIRE(kill(launches.at(next).pid, SIGKILL) == 0);
  CHECK(shown(await(held_up)) == texts{"2", "3"});
}

TEST_CASE_METHOD(pool_rig, "a worker that cannot start or talks nonsense fails only its job",
                 "[scripts]") {
  launches.stand_in = GENERATE(texts{"/no/such/program"}, texts{"/bin/sh", "-c", "exit"},
                               texts{"/bin/sh", "-c", "exec /bin/cat /dev/zero >&0"},
                               texts{"/bin/sh", "-c", "exec /usr/bin/yes >&0"});
  CHECK_THAT(run(job_of({task_of("=1")})).at(0), Contains("over limit") && Contains("worker"));
  CHECK(launches.count() == 3);
}

TEST_CASE_METHOD(pool_rig, "large results wait while the server holds too many", "[scripts]") {
  pool = make_script_pool(launches, {2, gigabyte / 64});
  const auto large = job_of({task_of("='x'.repeat(1e6)")});
  auto first = start(large, "first");
  auto held = await(first);
  auto second = start(large, "second");
  CHECK(run(job_of({task_of("='small'")})) == texts{R"("small")"});
  // The group that holds the share may add to it, or it could never finish.
  auto more = start(large, "first");
  CHECK(await(more)->at(0).json.size() == 1'000'002);
  CHECK(second.wait_for(0s) == std::future_status::timeout);
  held.reset();
  CHECK(await(second)->at(0).json.size() == 1'000'002);
}

TEST_CASE("the workers' memory follows the node's limit", "[scripts]") {
  for (const std::size_t cores : {1, 2, 8, 64}) {
    for (const std::size_t limit : {2 * gigabyte, 8 * gigabyte, 256 * gigabyte}) {
      std::size_t total = 0;
      for (const auto place : scripts::all_lanes) {
        const auto size = scripts::size_of_lane(place, {cores, limit});
        total += size.total_bytes;
        CHECK((size.slots_for_automation < size.slots || limit == 2 * gigabyte));
      }
      CHECK(total <= limit / 2);
    }
  }
}

} // namespace
} // namespace reeve::testing
