#include "actors/actor_engine.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/steps/table.hpp"
#include "tests/actors/remote_store.hpp"
#include "tests/storage/support.hpp"

#include <catch2/catch.hpp>

#include "runtime/definition/automation.hpp"
#include <future>
#include <set>

using namespace reeve;
using namespace reeve::test;
using namespace std::chrono_literals;

namespace {

constexpr std::string_view one_step = "steps: [{id: say, set: hello}]";
constexpr std::string_view short_nap = "steps: [{id: nap, wait: {for: 100ms}}]";
constexpr std::string_view two_calls = R"(
steps:
  - {id: first, http: {url: 'http://127.0.0.1:9/first'}}
  - {id: second, http: {url: 'http://127.0.0.1:9/second'}}
  - {id: both, set: '{{ steps.first.output.body }} {{ steps.second.output.body }}'}
)";

struct open_call {
  std::string url;
  std::function<void(call_outcome)> done;

  void respond(std::string body) const {
    done(http_response{.status = 200, .body = std::move(body), .url = url});
  }
};

/// Sends nothing: the test supplies the result of each call.
struct scripted_executor final : executor {
  inbox<open_call> calls;
  inbox<std::string> aborted;

  void execute(std::string /*group*/, permit allowed, call_listener listener) override {
    calls.put({std::get<http_request>(allowed.request()).url, std::move(listener.done)});
  }
  void abort(std::string group) override { aborted.put(std::move(group)); }
};

template <class T>
T await(std::future<T> coming) {
  if (coming.wait_for(patience) != std::future_status::ready)
    throw std::runtime_error{"no reply came"};
  return coming.get();
}

/// The real engine on RocksDB. Each test plays twice, the second time with every read a slow one.
struct live_node {
  const workspace_id workspace = first_workspace_named("default");
  rocksdb_site site;
  std::unique_ptr<store> disk = must_open(site);
  steered_store steered{*disk};
  remote_store remote{*disk};
  store* rows = &steered;
  scripted_executor outside;
  inbox<std::string> breakages;
  std::optional<node_context> node;
  std::shared_ptr<const member_record> owner;
  std::unique_ptr<actor_engine> core;

  live_node() {
    steered.peeks_miss = GENERATE(false, true);
    restart();
    await(send(workspace_message{
        .to = workspace,
        .command = ensure_owner{.workspace_name = "default", .key_hash = sha256("owner")}}));
    owner = node->workspaces()->member_with_key("owner");
  }
  ~live_node() { steered.release(); }

  void restart() {
    core.reset();
    node.emplace(vault{std::string(32, 'k')}, "http://127.0.0.1:7338", step_kinds());
    core = actor_engine::start(
        {.rows = *rows, .node = *node, .calls = outside, .broke = [this](const std::string& why) {
           breakages.put(why);
         }});
  }

  void overwrite(const std::string& key, const std::string& value) {
    overwrite(putting(key, value));
  }
  /// Overwrites rows of one shard while the node is down.
  void overwrite(const write_batch& batch) {
    core.reset();
    const auto shard = static_cast<shard_id>(batch.rows.begin()->first.front());
    const std::array batches{fenced_batch{shard, take_shard(*disk, shard), &batch}};
    REQUIRE(disk->commit(batches) == commit_status::durable);
    restart();
  }

  std::future<response> send(message sent) {
    const auto reply = std::make_shared<std::promise<response>>();
    auto coming = reply->get_future();
    envelope_of(sent).caller = owner;
    envelope_of(sent).reply = [reply](response given) { reply->set_value(std::move(given)); };
    core->send(std::move(sent));
    return coming;
  }
  std::future<response> tell(const std::string& name, automation_command command) {
    return send(automation_message{.to = home_of(workspace, name), .command = std::move(command)});
  }
  std::future<response> cancel(const run_id& run) {
    return send(run_message{.to = run, .command = cancel_run{}});
  }

  void save(const std::string& name, std::string_view yaml) {
    const auto documents = read_documents(yaml);
    REQUIRE(documents);
    auto read = read_automation(documents->at(0), {name});
    REQUIRE(read);
    save_automation command{
        .save = {.name = name, .resolved = read->resolved},
        .definition = std::make_shared<automation_definition>(std::move(read->definition)),
        .entropy = std::string(2 * token_entropy_bytes, 'e')};
    REQUIRE_FALSE(await(tell(name, std::move(command))).refused());
  }

  std::future<response> begin(const std::string& name, const std::string& idempotency_key = {}) {
    payload data{.value = std::make_shared<json::value>(json::object{})};
    data.stored.body = {"application/json", {}, "{}"};
    automation_message sent{.to = home_of(workspace, name),
                            .command = start_run{.name = name, .data = std::move(data)}};
    if (!idempotency_key.empty())
      sent.envelope.claim = {.digest = idempotency_key, .request_hash = "same"};
    return send(std::move(sent));
  }
  run_id start(const std::string& name) { return await(begin(name)).run.value(); }

  run_record stored(const run_id& run) { return find_run(*disk, workspace, run).value(); }
  std::size_t stored_runs(const std::string& name) {
    const auto id = find_automation(*disk, workspace, name).value().id;
    return disk->scan({keys::rows_of(id, keys::family::run), 10'000}).size();
  }
  std::string output(const run_id& run) {
    const auto view =
        stored_json(response_with_run(response_code::ok, *disk, *node, stored(run)).body);
    return to_display(view.at_pointer("/output/value"));
  }
  run_status ending(const run_id& run) {
    const auto changes = std::make_shared<inbox<bool>>();
    const auto watch = core->watch(run, {[changes] { changes->put(true); }});
    while (!has_ended(stored(run).status))
      changes->take();
    return stored(run).status;
  }
  open_call expect_call(const std::string& path) {
    auto next = outside.calls.take();
    REQUIRE(next.url == "http://127.0.0.1:9" + path);
    return next;
  }
};

struct remote_node : live_node {
  remote_node() {
    rows = &remote;
    restart();
  }

  /// The keys that have taken a round trip since the last call.
  std::vector<std::string> slow_keys() {
    REQUIRE(core->wait_until_idle(patience));
    std::vector<std::string> keys;
    while (!remote.round_trips.empty())
      std::ranges::move(remote.round_trips.take().keys, std::back_inserter(keys));
    return keys;
  }

  /// Afterwards, all that a run of `job` reads is in memory, apart from its idempotency key.
  void warm_up() {
    save("job", one_step);
    start("job");
    slow_keys();
  }
};

} // namespace

TEST_CASE_METHOD(live_node, "a watcher that does not follow steps hears only of the end",
                 "[engine]") {
  save("job", two_calls);
  const auto run = start("job");
  const auto all = std::make_shared<std::atomic<int>>();
  const auto few = std::make_shared<std::atomic<int>>();
  const auto follower = core->watch(run, {[all] { ++*all; }});
  const auto waiter = core->watch(run, {.changed = [few] { ++*few; }, .follows_steps = false});
  expect_call("/first").respond("one");
  expect_call("/second").respond("two");
  REQUIRE(core->wait_until_idle(patience));
  CHECK(*all == 2);
  CHECK(*few == 1);
}

TEST_CASE_METHOD(live_node, "the engine takes a run through its calls", "[engine]") {
  save("job", two_calls);
  const auto run = start("job");
  expect_call("/first").respond("one");
  expect_call("/second").respond("two");
  CHECK(ending(run) == run_status::succeeded);
  CHECK(output(run) == "one two");
  CHECK(core->wait_until_idle(patience));
  CHECK(outside.calls.empty());
}

TEST_CASE_METHOD(live_node, "a decision may read rows of the run that it makes", "[engine]") {
  save("job", "steps: [{id: stop, fail: no}, {id: never, set: 1}]");
  CHECK(await(begin("job")).run_state == run_status::failed);
}

TEST_CASE_METHOD(live_node, "a key that the store cannot take fails only its decision",
                 "[engine]") {
  save("short", one_step);
  save("long", "steps: [{id: " + std::string(60, 'a') + ", set: hello}]");
  steered.key_limit = 70;
  const auto refused = await(begin("long"));
  CHECK(refused.code == response_code::internal_error);
  CHECK_THAT(refused.body, Catch::Contains("this store takes 70"));
  CHECK(await(begin("short")).run_state == run_status::succeeded);
}

TEST_CASE_METHOD(live_node, "replies and calls wait for the commit", "[engine]") {
  save("job", two_calls);
  steered.hold();
  auto started = begin("job");
  steered.await_held_commit();
  auto shown = tell("job", show_automation{.name = "job"});
  CHECK_FALSE(core->wait_until_idle(20ms));
  CHECK(started.wait_for(0s) == std::future_status::timeout);
  CHECK(shown.wait_for(0s) == std::future_status::timeout);
  CHECK(outside.calls.empty());
  steered.release();
  CHECK(stored(await(std::move(started)).run.value()).status == run_status::running);
  CHECK(await(std::move(shown)).code == response_code::ok);
  expect_call("/first");
}

TEST_CASE_METHOD(live_node, "an actor decides its messages in order", "[engine]") {
  save("job", one_step);
  std::vector<std::future<response>> replies(200);
  for (auto& reply : replies)
    reply = begin("job");
  instant last;
  for (auto& reply : replies) {
    const auto stamp = await(std::move(reply)).run.value().stamp;
    REQUIRE(stamp > last);
    last = stamp;
  }
}

TEST_CASE_METHOD(live_node, "no message is lost to an actor that is going idle", "[engine]") {
  save("job", one_step);
  // Reads write nothing, so they come back fast enough to meet the actor as it quits.
  const auto pester = [this] {
    std::set<run_id> runs;
    for (int round = 0; round < 50; ++round) {
      auto started = begin("job");
      for (int read = 0; read < 10; ++read)
        await(tell("job", show_automation{.name = "job"}));
      runs.insert(await(std::move(started)).run.value());
    }
    return runs;
  };
  std::array senders{std::async(std::launch::async, pester),
                     std::async(std::launch::async, pester)};
  std::set<run_id> runs;
  for (auto& sender : senders)
    runs.merge(sender.get());
  CHECK(runs.size() == 100);
  CHECK(stored_runs("job") == 100);
  CHECK(core->wait_until_idle(patience));
}

TEST_CASE_METHOD(live_node, "timers fire, also ahead of a later one", "[engine]") {
  save("job", "steps: [{id: nap, wait: {for: 1h}}]");
  const auto slow = start("job");
  restart();
  save("job", short_nap);
  const auto before = core->now();
  const auto quick = start("job");
  if (GENERATE(false, true))
    restart();
  CHECK(ending(quick) == run_status::succeeded);
  CHECK(stored(quick).ended_at.value() >= before + 100ms);
  // A shard looks at the clock every 10 seconds in any case.
  CHECK(stored(quick).ended_at.value() < before + 9s);
  CHECK(stored(slow).status == run_status::waiting);
}

TEST_CASE_METHOD(live_node, "a restart repeats only the call in flight", "[engine]") {
  save("job", two_calls);
  const auto run = start("job");
  expect_call("/first").respond("one");
  const auto cut_off = expect_call("/second");
  restart();
  cut_off.respond("too late");
  expect_call("/second").respond("two");
  CHECK(ending(run) == run_status::succeeded);
  CHECK(output(run) == "one two");
}

TEST_CASE_METHOD(live_node, "a restart ends a run that was being cancelled", "[engine]") {
  save("job", two_calls);
  const auto run = start("job");
  expect_call("/first");
  CHECK(await(cancel(run)).code == response_code::accepted);
  CHECK(outside.aborted.take() == to_bytes(run));
  REQUIRE(stored(run).status == run_status::pending_cancel);
  restart();
  CHECK(ending(run) == run_status::cancelled);
  CHECK(outside.calls.empty());
}

TEST_CASE_METHOD(live_node, "a decision that throws gets 500, and others go on", "[engine]") {
  save("job", "steps: [{id: nap, wait: {for: 1h}}]");
  const auto broken = start("job");
  const auto sound = start("job");
  overwrite(keys::run(broken), "rubbish");
  CHECK(await(cancel(broken)).code == response_code::internal_error);
  CHECK(await(cancel(broken)).code == response_code::internal_error);
  CHECK_FALSE(await(cancel(sound)).refused());
  CHECK(ending(sound) == run_status::cancelled);
  CHECK(stored(start("job")).status == run_status::waiting);
  CHECK(breakages.empty());
}

TEST_CASE_METHOD(live_node, "a shard outlives an unreadable timer", "[engine]") {
  save("job", short_nap);
  overwrite(keys::timers_from(shard_of(home_of(workspace, "job")), instant{1s}), "rubbish");
  CHECK(ending(start("job")) == run_status::succeeded);
}

TEST_CASE_METHOD(live_node, "after a failed commit all get 503, and nothing leaves", "[engine]") {
  save("job", two_calls);
  steered.fails_once = true;
  CHECK(await(begin("job")).code == response_code::unavailable);
  CHECK(breakages.take() == "the disk is full");
  CHECK(await(begin("job")).code == response_code::unavailable);
  CHECK(await(tell("job", show_automation{.name = "job"})).code == response_code::unavailable);
  CHECK(core->wait_until_idle(patience));
  CHECK(outside.calls.empty());
  CHECK(breakages.empty());
  CHECK(stored_runs("job") == 0);
}

TEST_CASE_METHOD(live_node, "draining keeps a call's result and begins no step", "[engine]") {
  save("job", two_calls);
  const auto run = start("job");
  const auto first = expect_call("/first");
  core->begin_draining();
  CHECK_FALSE(core->wait_until_idle(0s));
  first.respond("one");
  CHECK(core->wait_until_idle(patience));
  CHECK(outside.calls.empty());
  restart();
  expect_call("/second").respond("two");
  CHECK(ending(run) == run_status::succeeded);
  CHECK(output(run) == "one two");
}

TEST_CASE_METHOD(live_node, "a bill reaches the ledger across a restart, and leaves the outbox",
                 "[engine]") {
  save("job", "steps: [{id: pay, http: {url: 'http://127.0.0.1:9/paid', cost_usd: 0.25}}]");
  const auto run = start("job");
  expect_call("/paid").respond("one");
  REQUIRE(ending(run) == run_status::succeeded);
  const outbox_record stranded{.kind = outbox_kind::settle,
                               .workspace = workspace,
                               .run = run,
                               .number = 99,
                               .automation = "job",
                               .used = {one_dollar, 1}};
  overwrite(keys::outbox(stranded), encode(stranded));
  const auto outbox = keys::whole_family(shard_of(home_of(run.automation)), keys::family::outbox);
  for (const auto deadline = core->now() + patience; !disk->scan({outbox, 1}).empty();) {
    REQUIRE(core->now() < deadline);
    await(tell("job", show_automation{.name = "job"}));
  }
  CHECK(load_existing<spend_counter>(*disk, keys::total_counter(workspace)).spent ==
        one_dollar * 5 / 4);
}

TEST_CASE_METHOD(live_node, "nothing overtakes the outbox messages that a restart left",
                 "[engine]") {
  save("job", one_step);
  const auto run = start("job");
  write_batch outbox;
  for (std::uint64_t number = 1; number <= 200; ++number) {
    const outbox_record stranded{.kind = outbox_kind::settle,
                                 .workspace = workspace,
                                 .run = run,
                                 .number = number,
                                 .automation = "job",
                                 .used = {one_dollar, 1}};
    outbox.rows[keys::outbox(stranded)] = {encode(stranded)};
  }
  overwrite(outbox);
  await(send(ledger_message{.to = ledger_id{workspace},
                            .command = withdraw_budget_request{{workspace, run, 0, "job"}}}));
  CHECK(load_existing<spend_counter>(*disk, keys::total_counter(workspace)).spent ==
        200 * one_dollar);
}

TEST_CASE_METHOD(remote_node, "a mailbox is read for while its first message waits", "[reads]") {
  warm_up();
  remote.holds_reads = true;
  std::vector<std::future<response>> replies;
  replies.push_back(begin("job", "first"));
  auto first = remote.round_trips.take();
  remote.holds_reads = false;
  for (int number = 0; number < 50; ++number)
    replies.push_back(begin("job", std::to_string(number)));
  for (std::size_t keys = 0; keys < 50;)
    keys += remote.round_trips.take().keys.size();
  first.hold.reset();
  for (auto& reply : replies)
    CHECK(await(std::move(reply)).run_state == run_status::succeeded);
  CHECK(slow_keys().empty());
  CHECK(stored_runs("job") == 52);
}

TEST_CASE_METHOD(remote_node, "a flood of messages is refused only for its own automation",
                 "[engine]") {
  save("other", one_step);
  warm_up();
  remote.holds_reads = true;
  begin("job", "first");
  auto first = remote.round_trips.take();
  remote.holds_reads = false;
  for (int number = 0; number < 10'000; ++number)
    tell("job", show_automation{.name = "absent"});
  CHECK(await(begin("job")).code == response_code::too_many);
  CHECK(await(begin("other")).run_state == run_status::succeeded);
  first.hold.reset();
  REQUIRE(core->wait_until_idle(patience));
  CHECK(await(begin("job")).run_state == run_status::succeeded);
}

TEST_CASE_METHOD(remote_node, "a row that was read ahead hides no write of an earlier message",
                 "[reads]") {
  warm_up();
  remote.holds_reads = true;
  auto original = begin("job", "key");
  auto first_read = remote.round_trips.take();
  auto repeated = begin("job", "key");
  auto read_ahead = remote.round_trips.take();
  REQUIRE(read_ahead.keys == first_read.keys);
  remote.holds_reads = false;
  if (GENERATE(true, false))
    read_ahead.hold.reset();
  first_read.hold.reset();
  const auto run = await(std::move(original)).run.value();
  // The write is durable by now, so the journal has forgotten it. The cache may do so too.
  auto& cache = remote.caches.of(shard_of(home_of(workspace, "job")));
  for (int ages = GENERATE(0, 2); ages > 0; --ages)
    cache.age();
  read_ahead.hold.reset();
  CHECK(await(std::move(repeated)).run == run);
  CHECK(stored_runs("job") == 2);
}

TEST_CASE_METHOD(remote_node, "a paid run reads only whether its messages were received",
                 "[reads]") {
  save("job", R"(
steps:
  - {id: first, http: {url: 'http://127.0.0.1:9/first', cost_usd: 0.01}}
  - {id: second, http: {url: 'http://127.0.0.1:9/second', cost_usd: 0.01}}
  - {id: both, set: '{{ steps.first.output.body }} {{ steps.second.output.body }}'}
budget: {daily_usd: 10}
)");
  const auto run_and_show = [this] {
    const auto run = start("job");
    expect_call("/first").respond("one");
    expect_call("/second").respond("two");
    REQUIRE(ending(run) == run_status::succeeded);
    REQUIRE_FALSE(response_with_run(response_code::ok, remote, *node, stored(run)).refused());
    return slow_keys();
  };
  run_and_show();
  const auto read = run_and_show();
  // For each call there is a request, a grant and a bill.
  CHECK(std::set(read.begin(), read.end()).size() == 6);
  for (const auto& key : read)
    CHECK(keys::family_of(key) == keys::family::received);
}
