#include "tests/runtime/core/scenario.hpp"

#include <set>

using namespace reeve;
using namespace reeve::test;
using namespace std::chrono_literals;

namespace {

const std::string one_step = "\nsteps: [{id: echo, set: '{{ stimulus }}'}]";

/// As the shard's backlog does.
void remind(world& node, const std::string& automation) {
  node.send(to_message(
      notice{node.now, notice_kind::clock_set_back, {{}, node.automation_named(automation).id}}));
}

} // namespace

TEST_CASE_METHOD(scenario, "a time that comes twice gives no id twice") {
  save("job", "stimulus: {type: webhook, body_dedupe_window: 0s}" + one_step);
  const auto right = now;
  for (int round = 0; round < 3; ++round) {
    for (const auto time : {right + 1min, right + 24h, right + 24h}) {
      now = time;
      deliver("job", "{}");
    }
  }
  const auto ids = column(runs("job"), "/id");
  CHECK(std::set(ids.begin(), ids.end()).size() == 9);
  CHECK(deliveries("job").size() == 9);
}

TEST_CASE_METHOD(scenario, "a clock that was hours ahead does not repeat the day's one slot") {
  save("job", "stimulus: {type: schedule, cron: '0 10 * * *'}" + one_step);
  pass(2h);
  now -= 6h;
  remind(*this, "job");
  pass(30h);
  CHECK(column(runs("job"), "/trigger/time") ==
        texts{"2027-01-04T10:00:00Z", "2027-01-05T10:00:00Z"});
}

TEST_CASE_METHOD(scenario, "a slot that comes again after a jump has a key of its own") {
  save("job", "stimulus: {type: schedule, cron: '0 * * * *'}\n"
              "steps: [{id: send, http: {method: POST, url: 'http://127.0.0.1:9/a'}}]");
  pass(3h);
  now -= 3h;
  remind(*this, "job");
  pass(1h);
  REQUIRE(calls.size() == 4);
  CHECK(calls.back().time == calls.front().time);
  CHECK(calls.back().idempotency_key() != calls.front().idempotency_key());
}
