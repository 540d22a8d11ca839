// The contract of `blob_store`, and the sweep on each real store.

#include "actors/blob_sweep.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/rows/codec.hpp"
#include "storage/blob_store.hpp"
#include "tests/storage/postgres_site.hpp"
#include "tests/storage/support.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <thread>

using namespace reeve;
using namespace reeve::test;
using namespace std::chrono_literals;

namespace {

using blob_sites = std::tuple<rocksdb_site, postgres_site>;

constexpr instant sweep_time = std::chrono::sys_days{std::chrono::year{2200} / 1 / 1};

blob_id name_of_bytes(std::string_view bytes) {
  return {sha256(bytes), bytes.size()};
}

new_blobs blob_of(std::string_view bytes) {
  return {{name_of_bytes(bytes), {bytes}}};
}

row_change row_naming(std::string_view bytes, instant expires_at = never) {
  const auto blob = name_of_bytes(bytes);
  return {encode(large_text{std::vector<text_piece>{{"", blob}}}), expires_at, {blob}};
}

template <class Site>
struct swept_store {
  Site site;
  std::unique_ptr<store> rows = must_open(site);
  std::uint64_t epoch = take_shard(*rows, 0);
  blob_sweep sweep{*rows};

  /// As the journal does.
  void commit(const write_batch& changes) {
    const std::array batches{fenced_batch{0, epoch, &changes}};
    REQUIRE(rows->commit(batches) == commit_status::durable);
    rows->blobs().news.note_commit(batches);
  }

  void put(const std::string& key, std::string_view bytes, instant expires_at = never) {
    const auto pin = rows->write_blobs(blob_of(bytes));
    commit({.rows = {{key, row_naming(bytes, expires_at)}}});
  }

  bool has(std::string_view bytes) {
    return rows->blobs().lacking(std::array{name_of_bytes(bytes)}).empty();
  }

  void sweep_for_a_while(instant now = sweep_time) {
    for (int step = 0; step < 10; ++step)
      sweep.step(now);
  }

  /// PostgreSQL hears of a dropped pin only within a second.
  void sweep_away(std::string_view bytes, instant now = sweep_time) {
    for (const auto end = std::chrono::steady_clock::now() + patience; has(bytes);) {
      REQUIRE(std::chrono::steady_clock::now() < end);
      sweep_for_a_while(now);
      std::this_thread::sleep_for(20ms);
    }
  }
};

} // namespace

TEMPLATE_LIST_TEST_CASE("any part of a blob reads back", "[blobs]", blob_sites) {
  swept_store<TestType> db;
  std::mt19937 random{1};
  std::string bytes(2'500'000, '\0');
  for (auto& byte : bytes)
    byte = static_cast<char>(random());
  const auto blob = name_of_bytes(bytes);
  std::string read = "before";
  CHECK_THROWS_AS(db.rows->read_blob(blob, 0, 1, read), unreadable_row);
  db.put(kept("one"), bytes);
  db.put(kept("two"), bytes);
  CHECK(db.rows->blobs().list("", 10) == std::vector{blob});
  for (int round = 0; round < 20; ++round) {
    const std::size_t offset = round == 0 ? 0 : random() % bytes.size();
    const std::size_t length = round == 0 ? bytes.size() : random() % bytes.size();
    read = "before";
    db.rows->read_blob(blob, offset, length, read);
    REQUIRE((read == "before" + bytes.substr(offset, length)));
  }
}

TEMPLATE_LIST_TEST_CASE("a dropped draft leaves nothing, and a wrong hash shows", "[blobs]",
                        blob_sites) {
  swept_store<TestType> db;
  db.rows->blobs().draft()->append("half");
  CHECK(db.rows->blobs().list("", 10).empty());
  const auto draft = db.rows->blobs().draft();
  draft->append("wr");
  draft->append("ong");
  draft->keep(name_of_bytes("right"));
  std::string read;
  CHECK_THROWS_WITH(db.rows->read_blob(name_of_bytes("right"), 0, 5, read),
                    Catch::Contains("is damaged"));
}

TEMPLATE_LIST_TEST_CASE("a blob goes however its last row goes", "[blobs]", blob_sites) {
  swept_store<TestType> db;
  for (const auto* way : {"range", "erased", "rewritten", "replaced", "stays"})
    db.put(kept(way), way);
  db.put(kept("range too"), "stays");
  db.put(key_in(lifetime::expiring, "soon"), "expired", sweep_time);
  static_cast<void>(db.rows->write_blobs(blob_of("never named")));
  db.commit({.erased_ranges = {key_range::with_prefix(kept("range"))},
             .rows = {{kept("erased"), {}}, {kept("rewritten"), {"small"}}}});
  db.put(kept("replaced"), "in its place");

  for (const auto* gone : {"range", "erased", "rewritten", "replaced", "never named"})
    db.sweep_away(gone);
  CHECK(db.has("expired"));
  db.sweep_away("expired", sweep_time + 2h);
  db.sweep_for_a_while();
  CHECK(db.has("stays"));
  CHECK(db.has("in its place"));
  CHECK(db.rows->blobs().uses_in({"", "\xff"}, 10).size() == 2);
  CHECK(db.sweep.totals().count == 2);
  CHECK(db.sweep.totals().bytes == 17);
}

TEMPLATE_LIST_TEST_CASE("a pass finds what no hint names, over many pages", "[blobs]", blob_sites) {
  swept_store<TestType> db;
  const auto pin = db.rows->write_blobs(blob_of("common"));
  write_batch many;
  for (int number = 0; number < 300; ++number)
    many.rows[kept(std::to_string(number))] = row_naming("common");
  db.commit(many);
  db.put(kept("z"), "last");
  db.commit(putting(kept("z"), std::nullopt));
  db.rows->blobs().news.take();
  db.sweep_away("last");
  CHECK(db.rows->blobs().uses_of(std::array{sha256("common")}, 1000).size() == 300);
}

TEMPLATE_LIST_TEST_CASE("a pinned blob stays, and no row can name a swept one", "[blobs]",
                        blob_sites) {
  swept_store<TestType> db;
  auto pin = db.rows->write_blobs(blob_of("in flight"));
  db.sweep_for_a_while();
  CHECK(db.has("in flight"));
  pin.reset();
  db.sweep_away("in flight");

  write_batch late{.rows = {{kept("late"), row_naming("in flight")}}};
  CHECK_THROWS_AS(db.rows->write_blobs({}, late), unreadable_row);
  CHECK_THROWS_AS(db.rows->commit(std::array{fenced_batch{0, db.epoch, &late}}), store_failure);
  CHECK_FALSE(db.rows->get(kept("late")));

  // A blob that was lost before a restore is damage, and its name may be copied like any other.
  REQUIRE(db.rows->commit(std::array{fenced_batch{0, db.epoch, &late, true}}) ==
          commit_status::durable);
  write_batch copy{.rows = {{kept("copy"), row_naming("in flight")}}};
  db.rows->write_blobs({}, copy);
  db.commit(copy);
}

TEMPLATE_LIST_TEST_CASE("a use that was committed anew is not forgotten", "[blobs]", blob_sites) {
  swept_store<TestType> db;
  auto& blobs = db.rows->blobs();
  db.put(kept("row"), "again");
  const auto seen = blobs.uses_in({"", "\xff"}, 10);
  db.commit(putting(kept("row"), std::nullopt));
  db.put(kept("row"), "again");
  blobs.forget(seen);
  const auto anew = blobs.uses_in({"", "\xff"}, 10);
  REQUIRE(anew.size() == 1);
  blobs.forget(anew);
  CHECK(blobs.uses_in({"", "\xff"}, 10).empty());
}

TEMPLATE_LIST_TEST_CASE("a dump has the blobs of its rows, whatever is swept meanwhile", "[blobs]",
                        blob_sites) {
  swept_store<TestType> db;
  // A draft takes no pin, so only the dump holds this blob.
  const auto draft = db.rows->blobs().draft();
  draft->append("dumped");
  draft->keep(name_of_bytes("dumped"));
  db.commit({.rows = {{kept("row"), row_naming("dumped")}}});
  const auto pin = db.rows->write_blobs(blob_of("not named yet"));
  std::string dumped;
  db.rows->dump(
      [&](std::string_view /*key*/, std::string_view /*value*/, instant /*expires_at*/) {
        db.commit({.erased_ranges = {key_range::with_prefix(kept("row"))}});
        db.sweep_for_a_while();
      },
      [&](const blob_id& blob, const blob_reader& read) { read(0, blob.size, dumped); });
  CHECK(dumped == "dumped");
  db.sweep_away("dumped");
}

TEST_CASE("one node's sweep spares what another has pinned", "[blobs]") {
  swept_store<postgres_site> db;
  const auto other = must_open(db.site);
  auto pin = other->write_blobs(blob_of("in flight"));
  db.sweep_for_a_while();
  CHECK(db.has("in flight"));
  pin.reset();
  db.sweep_away("in flight");
}
