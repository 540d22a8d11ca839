#include "runtime/base/digest.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/rows/transaction.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace std::string_literals;
using Catch::Contains;

namespace {

struct older {
  std::string name;

  static auto fields(auto& self) { return std::tie(self.name); }
};

struct newer {
  std::string name;
  std::uint32_t added = 7;

  static auto fields(auto& self) { return std::tie(self.name, self.added); }
};

} // namespace

TEST_CASE("numbers are stored short, and come back whole") {
  CHECK(to_hex(encode(std::uint64_t{300})) == "01ac02");
  CHECK(to_hex(encode(std::int64_t{-2})) == "0103");
  for (const auto number : {INT64_MIN, std::int64_t{-1}, std::int64_t{0}, INT64_MAX})
    CHECK(decode<std::int64_t>(encode(number)) == number);
  CHECK(decode<std::uint64_t>(encode(UINT64_MAX)) == UINT64_MAX);
}

TEST_CASE("fields that an older record lacks keep their defaults") {
  const auto list = decode<std::vector<newer>>(encode(std::vector<older>{{"a"}, {"b"}}));
  REQUIRE(list.size() == 2);
  CHECK(list[1].name == "b");
  CHECK(list[1].added == 7);

  const auto activity = decode<activity_record>("\x01\x03\x02\x00\x0a"s);
  CHECK(activity.cost == 5);
  CHECK(activity.next_tick == never);
}

TEST_CASE("a newer record or format is refused") {
  CHECK_THROWS_WITH(decode<older>(encode(newer{})), Contains("newer Reeve"));
  CHECK_THROWS_WITH(decode<std::vector<older>>(encode(std::vector<newer>(1))),
                    Contains("newer Reeve"));
  CHECK_THROWS_WITH(decode<older>("\x02\x01\x00"s), Contains("unknown format"));
}

TEST_CASE("a record that is cut short anywhere is refused") {
  const auto bytes = encode(run_record{.title = "a title", .cursors = {cursor{}}});
  for (std::size_t size = 0; size < bytes.size(); ++size)
    CHECK_THROWS_AS(decode<run_record>(bytes.substr(0, size)), unreadable_row);
}

TEST_CASE("a prefix's range ends after its last key") {
  CHECK(key_range::with_prefix("ab").end == "ac");
  CHECK(key_range::with_prefix("a\xff\xff").end == "b");
}

TEST_CASE("a transaction sees its own writes, and asks for the rows that it cannot see") {
  const transaction::peek_function peek = [](const std::string& key) {
    return key == "warm" ? peeked_row{true, "w"} : peeked_row{};
  };
  const fetched_rows fetched{.values = {{"fetched", "f"}}};
  transaction rows{peek, fetched};
  CHECK(rows.get("warm") == "w");
  CHECK(rows.get("fetched") == "f");
  rows.erase("warm"s);
  rows.put_bytes("fetched", "new");
  CHECK_FALSE(rows.get("warm"));
  CHECK(rows.get("fetched") == "new");
  try {
    rows.prefetch(std::vector{"cold"s, "warm"s, "colder"s});
    FAIL("nothing was missing");
  } catch (const missing_rows& missing) {
    CHECK(missing.keys == std::vector{"cold"s, "colder"s});
  }
}
