#include "runtime/base/limits.hpp"
#include "runtime/records/poll.hpp"
#include "tests/runtime/core/scenario.hpp"

#include <fmt/core.h>

using namespace reeve;
using namespace reeve::test;
using namespace std::chrono_literals;

namespace {

constexpr std::string_view polled_orders = R"(
stimulus:
  type: poll
  every: 1h
  backfill: true
  order: oldest_first
  http: {url: 'http://127.0.0.1:9/orders'}
  id: '{{ item.id }}'
concurrency: 1
steps: [{id: rest, wait: {for: 20h}}]
)";

struct polled_shop : scenario {
  texts ids;

  void list(std::size_t count) {
    json::array orders;
    for (ids.clear(); ids.size() < count;)
      orders.emplace_back(json::object{{"id", ids.emplace_back(fmt::format("o{}", ids.size()))}});
    respond(200, to_json(orders), {{"content-type", "application/json"}});
  }

  texts started() { return column(runs("shop"), "/trigger/delivery_id"); }

  /// As if that many runs were queued.
  void set_queued(std::uint64_t count) {
    const auto key = keys::activity(automation_named("shop").id);
    auto activity = load_existing<activity_record>(rows, key);
    activity.queued = count;
    overwrite(key, encode(activity));
  }
};

} // namespace

TEST_CASE_METHOD(polled_shop, "polled items wait for room in a full queue", "[polling]") {
  save("shop", polled_orders);
  set_queued(limits::queued_runs - 2);
  list(5);
  pass(2h);
  CHECK(started() == texts{"o0", "o1", "o2"});
  CHECK(calls.size() == 1);
  crash();
  set_queued(2);
  pass(2s);
  CHECK(started() == ids);
}

TEST_CASE_METHOD(polled_shop, "a crash after any decision starts each item once", "[polling]") {
  save("shop", polled_orders);
  halt_after(GENERATE(range<std::size_t>(1, 9)));
  list(40);
  crash();
  pass_until_call(now + 2h);
  list(41);
  CHECK(started() == ids);
  CHECK(count_rows(keys::family::run) == ids.size());
}
