#include "storage/row_cache.hpp"
#include "tests/storage/support.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::test;

namespace {

struct cached {
  row_cache cache;
  const std::string key = kept("a");

  cached() { cache.switch_to(true); }

  void write(const write_batch& changes) {
    cache.begin_write(changes);
    cache.end_write(changes);
  }
};

} // namespace

TEST_CASE_METHOD(cached, "the cache knows what was read or written, until it is off", "[cache]") {
  CHECK_FALSE(cache.find(key).known);
  cache.offer(cache.ticket(), key, std::nullopt);
  CHECK(cache.find(key).known);
  cache.begin_write(putting(key, "1"));
  CHECK_FALSE(cache.find(key).known);
  cache.end_write(putting(key, "1"));
  CHECK(cache.find(key).value == "1");
  cache.switch_to(false);
  write(putting(key, "2"));
  CHECK_FALSE(cache.find(key).known);
}

TEST_CASE_METHOD(cached, "a slow read that a write overtook is not kept", "[cache]") {
  const auto ticket = cache.ticket();
  SECTION("a small write") {
    write(putting(key, "new"));
  }
  SECTION("a write too large to keep") {
    write(putting(key, std::string(1'000'000, 'x')));
  }
  SECTION("an erased range") {
    write({.erased_ranges = {key_range::with_prefix(kept(""))}});
  }
  SECTION("a write that has since been pushed out") {
    write(putting(key, "new"));
    for (int other = 0; other < 100; ++other)
      write(putting(kept(std::to_string(other)), std::string(10'000, 'x')));
    REQUIRE_FALSE(cache.find(key).known);
  }
  SECTION("another owner's write") {
    cache.switch_to(false);
    cache.switch_to(true);
  }
  cache.offer(ticket, key, "old");
  CHECK(cache.find(key).value != "old");
}
