#include "tests/runtime/core/scenario.hpp"

using namespace reeve;
using namespace reeve::test;
using namespace std::chrono_literals;

namespace {

/// Its run is in the first of many reads.
struct crashing_node : scenario {
  run_id run;

  crashing_node() {
    keeps_turns = true;
    save("job", R"(
steps:
  - id: all
    each:
      items: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
      steps: [{id: get, http: {url: 'http://127.0.0.1:9/{{ item }}'}}]
)");
    run = start("job");
  }

  void crash_times(int count) {
    for (; count > 0; --count)
      crash();
  }
  void end_its_turn() { send(run_message{run, end_turn{}}); }
};

} // namespace

TEST_CASE_METHOD(crashing_node, "a run fails at its third crash alone", "[crashes]") {
  crash_times(2);
  CHECK(turns_wanted.empty());
  crash_times(3);
  REQUIRE(turns_wanted.size() == 3);
  for (std::size_t turn = 1; turn < 3; ++turn)
    CHECK(turns_wanted[turn].rest >= turns_wanted[turn - 1].rest + turns_wanted[turn - 1].length);
  CHECK(status(run) == "running");
  crash();
  CHECK(shown(run, "/error/cause") == "resource_limit");
  CHECK(shown(run, "/error/step") == "all[0].get");
  CHECK(calls.size() == 6);
}

TEST_CASE_METHOD(crashing_node, "a run that gets further between crashes is not blamed",
                 "[crashes]") {
  for (int item = 0; item < 12; ++item) {
    crash_times(2);
    respond(200);
  }
  CHECK(status(run) == "succeeded");
}

TEST_CASE_METHOD(crashing_node, "a run whose call the node outlives is not blamed", "[crashes]") {
  for (int round = 0; round < 10; ++round) {
    crash_times(2);
    end_its_turn();
  }
  CHECK(status(run) == "running");
}

TEST_CASE_METHOD(crashing_node, "a run whose slow reply crashes the node is blamed", "[crashes]") {
  crash_times(3);
  for (int round = 0; round < 3; ++round) {
    end_its_turn();
    now += 1min;
    REQUIRE_FALSE(send(run_message{run, begin_turn{.is_for_reply = true}}).refused());
    crash();
  }
  CHECK(shown(run, "/error/cause") == "resource_limit");
}

TEST_CASE_METHOD(crashing_node, "a healthy spell ends a row of crashes", "[crashes]") {
  crash_times(GENERATE(2, 4));
  now += 30s;
  respond(200);
  turns_wanted.clear();
  crash_times(2);
  CHECK(turns_wanted.empty());
}

TEST_CASE_METHOD(scenario, "a run whose first step after a wait crashes the node is blamed",
                 "[crashes]") {
  keeps_turns = true;
  save("job", "steps: [{id: nap, wait: {for: 1m}}, {id: harm, set: 1}]");
  const auto run = start("job");
  now += 1min;
  // In each life of the node, only the decisions that take no step are stored.
  for (const std::size_t stored : {1, 1, 1, 2, 2, 2})
    crash({}, stored);
  crash();
  CHECK(shown(run, "/error/cause") == "resource_limit");
}

TEST_CASE_METHOD(scenario, "a run that a ledger keeps waiting ends by its wall clock",
                 "[crashes]") {
  holds_mail = true;
  save("job", R"(
budget: {wall_clock: 1h}
steps:
  - id: both
    each:
      items: [1, 2]
      concurrency: 2
      steps:
        - {id: nap, if: item == 2, wait: {for: 1m}}
        - {id: pay, if: item == 1, http: {url: 'http://127.0.0.1:9/pay', cost_usd: 1}}
)");
  const auto run = start("job");
  send(run_message{run, kept_waiting{}});
  pass(1h);
  CHECK(shown(run, "/error/cause") == "wall_clock_cap");
}
