#include "actors/deletion_fence.hpp"

#include "actors/actor_engine.hpp"
#include "runtime/backup/inspection.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/work.hpp"
#include "runtime/cache/definition_cache.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/steps/table.hpp"
#include "tests/storage/support.hpp"
#include "tests/support/commands.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

namespace reeve::test {
namespace {

/// Stops the thread of one decision just after it has read a chosen row.
class pausing_store final : public store {
public:
  explicit pausing_store(store& below) : below_(&below) {}

  void pause_after_reading(std::string key) {
    const std::lock_guard lock{mutex_};
    pause_at_ = std::move(key);
  }
  /// The next read of the key is a slow one, whose result the decider keeps.
  void miss_once(std::string key) {
    const std::lock_guard lock{mutex_};
    miss_at_ = std::move(key);
  }
  std::atomic<bool> pauses_only_heavy_work{false};
  inbox<bool> paused;
  inbox<bool> resumed;

  peeked_row peek(const std::string& key) override {
    if (take_if_equal(miss_at_, key))
      return {};
    peeked_row found{true, below_->get(key)};
    const auto* meter = work_meter::current();
    const bool is_heavy = meter != nullptr && meter->tier() != work_tier::light;
    if ((is_heavy || !pauses_only_heavy_work) && take_if_equal(pause_at_, key)) {
      paused.put(true);
      resumed.take();
    }
    return found;
  }

  std::optional<std::string> get(const std::string& key) override { return below_->get(key); }
  std::vector<row> scan(const scan_request& wanted) override { return below_->scan(wanted); }
  shard_epochs take_shards(std::span<const shard_id> shards) override {
    return below_->take_shards(shards);
  }
  void raise_epochs(std::uint64_t least) override { below_->raise_epochs(least); }
  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override {
    below_->dump(visit, visit_blob);
  }
  blob_store& blobs() override { return below_->blobs(); }
  commit_status commit(std::span<const fenced_batch> batches) override {
    return below_->commit(batches);
  }

private:
  bool take_if_equal(std::string& chosen, const std::string& key) {
    const std::lock_guard lock{mutex_};
    if (chosen != key)
      return false;
    chosen.clear();
    return true;
  }

  store* below_;
  std::mutex mutex_;
  std::string pause_at_;
  std::string miss_at_;
};

/// No call leaves, and none ever ends.
struct silent_executor final : executor {
  void execute(std::string /*group*/, permit /*allowed*/, call_listener /*listener*/) override {}
  void abort(std::string /*group*/) override {}
};

/// The real engine on RocksDB, with an automation `job` that has one waiting run.
struct deleting_node {
  const workspace_id workspace = first_workspace_named("default");
  rocksdb_site site;
  std::unique_ptr<store> disk = must_open(site);
  pausing_store rows{*disk};
  silent_executor calls;
  node_context node{vault{std::string(32, 'k')}, "http://127.0.0.1:7338", step_kinds()};
  std::unique_ptr<actor_engine> core = actor_engine::start(
      {.rows = rows, .node = node, .calls = calls, .broke = [](const std::string& /*why*/) {}});
  std::shared_ptr<const member_record> owner;
  run_id run;

  deleting_node() {
    ask(workspace_message{workspace, ensure_owner{"default", sha256("owner")}});
    owner = node.workspaces()->member_with_key("owner");
    tell(saving_automation("job", "steps: [{id: nap, wait: {for: 1h}}]"));
    run = tell(starting("job", "{}")).run.value();
    REQUIRE(core->wait_until_idle(patience));
  }

  std::shared_ptr<inbox<response>> send(message sent) const {
    auto responses = std::make_shared<inbox<response>>();
    envelope_of(sent).caller = owner;
    envelope_of(sent).reply = [responses](response given) { responses->put(std::move(given)); };
    core->send(std::move(sent));
    return responses;
  }
  response ask(message sent) const { return send(std::move(sent))->take(); }
  response tell(automation_command command) const {
    return ask(automation_message{home_of(workspace, "job"), std::move(command)});
  }

  /// Returns once the sweep has erased the last row.
  void delete_and_sweep() const {
    REQUIRE(tell(delete_automation{"job"}).code == response_code::no_content);
    for (const auto deadline = core->now() + patience; disk->get(keys::automation(run.owner()));) {
      REQUIRE(core->now() < deadline);
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }

  /// What `reeve verify` and the simulation's auditor would report.
  [[nodiscard]] std::vector<std::string> problems() const {
    inspection whole{nullptr, {}};
    disk->dump([&](std::string_view key, std::string_view value,
                   instant expires_at) { whole.take(key, value, expires_at); },
               {});
    return whole.finish().first_problems;
  }
};

bool pass_deletion(deletion_fence& fence, automation_id id) {
  automation_record record;
  record.id = id;
  record.state = automation_state::deleted;
  return fence.pass(automation_message{home_of(id), delete_automation{}},
                    putting(keys::automation(id), encode(record)), 0, [] {});
}

} // namespace

TEST_CASE_METHOD(deleting_node, "a run's decision that a deletion overtakes writes nothing",
                 "[deletion]") {
  if (GENERATE(false, true))
    rows.miss_once(keys::automation(run.owner()));
  // Paused at its header, the decision then misses its step. Paused at its step, it has read all.
  rows.pause_after_reading(GENERATE(false, true) ? keys::run(run)
                                                 : keys::part(run, keys::run_part::step, "nap"));
  const auto cancelled = send(run_message{run, cancel_run{}});
  rows.paused.take();
  delete_and_sweep();
  rows.resumed.put(true);
  CHECK(cancelled->take().code == response_code::not_found);
  REQUIRE(core->wait_until_idle(patience));
  CHECK_FALSE(disk->get(keys::run(run)));
  CHECK(problems() == std::vector<std::string>{});
}

TEST_CASE_METHOD(deleting_node, "a heavy decision that a deletion overtakes writes nothing",
                 "[deletion]") {
  tell(saving_automation("job", R"(
steps:
  - {id: hear, wait: {event: text}}
  - {id: search, if: 'steps.hear.output matches "a+b"', set: found}
)"));
  run = tell(starting("job", "{}")).run.value();
  rows.pauses_only_heavy_work = true;
  rows.pause_after_reading(GENERATE(false, true) ? keys::run(run)
                                                 : keys::part(run, keys::run_part::step, "hear"));
  const auto fed = send(run_message{run, feed_event{"text", json::string(4'000'000, 'a')}});
  rows.paused.take();
  delete_and_sweep();
  rows.resumed.put(true);
  CHECK(fed->take().code == response_code::not_found);
  REQUIRE(core->wait_until_idle(patience));
  CHECK_FALSE(disk->get(keys::run(run)));
  CHECK(problems() == std::vector<std::string>{});
}

TEST_CASE_METHOD(deleting_node, "a watcher's decision that a deletion overtakes writes nothing",
                 "[deletion]") {
  // A watcher without `autopilot` plans nothing, but still stores its state.
  const check_due timer{run.owner(), core->now()};
  const auto row = timer.to_record(core->now());
  core.reset();
  const auto batch = putting(keys::timer(row), encode(row));
  const auto shard = shard_of(home_of(run.owner()));
  const std::array batches{fenced_batch{shard, take_shard(*disk, shard), &batch}};
  REQUIRE(disk->commit(batches) == commit_status::durable);
  rows.pause_after_reading(keys::watcher(run.owner()));
  core = actor_engine::start(
      {.rows = rows, .node = node, .calls = calls, .broke = [](const std::string& /*why*/) {}});
  rows.paused.take();
  delete_and_sweep();
  rows.resumed.put(true);
  REQUIRE(core->wait_until_idle(patience));
  CHECK_FALSE(disk->get(keys::watcher(run.owner())));
  CHECK(problems() == std::vector<std::string>{});
}

TEST_CASE("the deletion fence refuses only what a deletion may have overtaken", "[deletion]") {
  const auto mine = nth_automation_at(home_id{1}, 1);
  const auto other = nth_automation_at(home_id{1}, 2);
  deletion_fence fence;
  const auto passes = [&](std::uint64_t noted) {
    bool was_submitted = false;
    const run_message check{{instant{}, series_of(mine, run_role::check)}, resume_run{}};
    const bool has_passed = fence.pass(check, {}, noted, [&] { was_submitted = true; });
    REQUIRE(was_submitted == has_passed);
    return has_passed;
  };
  for (std::size_t count = 0; count < deletion_fence::remembered; ++count)
    REQUIRE(pass_deletion(fence, other));
  CHECK(passes(0));
  REQUIRE(pass_deletion(fence, other));
  CHECK_FALSE(passes(0));

  const auto before = fence.deletions();
  REQUIRE(pass_deletion(fence, mine));
  REQUIRE(pass_deletion(fence, other));
  CHECK_FALSE(passes(before));
  CHECK(passes(fence.deletions()));
}

} // namespace reeve::test
