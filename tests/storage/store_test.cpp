// The contract of `store`. To hold another engine to it, add its site to `sites`.

#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/storage/postgres_site.hpp"
#include "tests/storage/support.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <thread>

using namespace reeve;
using namespace reeve::test;
using Catch::Contains;

namespace {

/// A site is a fresh place for one store, with `open(key_name)`.
using sites = std::tuple<rocksdb_site, postgres_site>;
using texts = std::vector<std::string>;

constexpr std::array lifetimes{lifetime::kept, lifetime::churning, lifetime::expiring};

/// Each row as its key without the first bytes, `=`, and its value.
texts as_texts(const std::vector<row>& rows, std::size_t skipped_bytes) {
  texts found;
  for (const auto& [key, value] : rows)
    found.push_back(key.substr(skipped_bytes) + "=" + value);
  return found;
}

template <class Site>
struct opened {
  Site site;
  std::unique_ptr<store> rows = must_open(site);
  std::uint64_t epoch = take_shard(*rows, 0);

  opened() { rows->set_sole_writer(0, true); }

  void reopen() {
    rows.reset();
    rows = must_open(site);
    rows->set_sole_writer(0, true);
  }
  commit_status commit(const std::vector<fenced_batch>& batches) { return rows->commit(batches); }
  void write(const write_batch& changes) {
    REQUIRE(commit({{0, epoch, &changes}}) == commit_status::durable);
  }
  texts scan(const scan_request& wanted) { return as_texts(rows->scan(wanted), 2); }
  void check_row(const std::string& key, const std::optional<std::string>& value) {
    CAPTURE(key);
    // First, as a `get` warms the cache.
    const auto peeked = rows->peek(key);
    REQUIRE((!peeked.known || peeked.value == value));
    REQUIRE((rows->get(key) == value));
  }
};

/// Does not compress, so it takes its full size on disk.
std::string noise(std::size_t size) {
  std::mt19937 random{size};
  std::string bytes(size, '\0');
  for (auto& byte : bytes)
    byte = static_cast<char>(random());
  return bytes;
}

/// Makes random requests over few keys, and knows what a store should return.
class model {
public:
  explicit model(unsigned seed) : random_(seed) {}

  std::size_t pick(std::size_t bound) { return random_() % bound; }
  std::string any_key() { return any_key(any_family()); }
  scan_request any_scan() { return {any_range(), pick(12), pick(2) == 0}; }

  write_batch next_batch() {
    write_batch batch;
    if (pick(5) == 0) {
      const auto& [first, end] = batch.erased_ranges.emplace_back(any_range());
      batch.reclaim_space = pick(8) == 0;
      rows_.erase(rows_.lower_bound(first), rows_.lower_bound(end));
    }
    for (auto left = pick(6); left > 0; --left) {
      const auto key = any_key();
      batch.rows[key].value = any_value();
    }
    for (const auto& [key, change] : batch.rows) {
      rows_.erase(key);
      if (change.value)
        rows_[key] = *change.value;
    }
    return batch;
  }

  [[nodiscard]] std::optional<std::string> get(const std::string& key) const {
    return rows_.contains(key) ? std::optional{rows_.at(key)} : std::nullopt;
  }

  [[nodiscard]] texts scan(const scan_request& wanted) const {
    texts found;
    for (const auto& [key, value] : rows_)
      if (key >= wanted.range.first && key < wanted.range.end)
        found.push_back(key.substr(2) + "=" + value);
    if (wanted.backwards)
      std::reverse(found.begin(), found.end());
    found.resize(std::min(found.size(), wanted.limit));
    return found;
  }

private:
  /// One of each lifetime, and one that is cached in front of RocksDB.
  keys::family any_family() {
    using enum keys::family;
    return std::array{run, timer, seen, automation}.at(pick(4));
  }

  std::string any_key(keys::family family) {
    constexpr std::array bytes{'\0', 'a', '\x80', '\xff'};
    auto key = keys::whole_family(0, family).first;
    for (auto left = pick(3); left > 0; --left)
      key += bytes.at(pick(bytes.size()));
    return key;
  }

  key_range any_range() {
    const auto family = any_family();
    const auto one = any_key(family);
    const auto other = any_key(family);
    return {std::min(one, other), std::max(one, other)};
  }

  std::optional<std::string> any_value() {
    if (pick(4) == 0)
      return std::nullopt;
    return std::to_string(random_()) + std::string(pick(20) == 0 ? 40'000 : 0, 'x');
  }

  std::mt19937 random_;
  std::map<std::string, std::string> rows_;
};

struct future_about {
  std::uint64_t version = store_version + 1;
  std::uint64_t unknown = 7;

  static auto fields(auto& self) { return std::tie(self.version, self.unknown); }
};

} // namespace

TEMPLATE_LIST_TEST_CASE("a store scans both ways, within bounds and limits", "[store]", sites) {
  opened<TestType> db;
  for (const auto kind : lifetimes)
    for (const std::string name : {"a", "b", "c", "d"})
      db.write(putting(key_in(kind, name), name + std::to_string(static_cast<int>(kind))));
  const key_range middle{kept("b"), kept("d")};
  CHECK(db.scan({middle, 9}) == texts{"b=b0", "c=c0"});
  CHECK(db.scan({middle, 9, true}) == texts{"c=c0", "b=b0"});
  CHECK(db.scan({middle, 1}) == texts{"b=b0"});
  CHECK(db.scan({middle, 1, true}) == texts{"c=c0"});
  CHECK(db.scan({middle, 0}).empty());
  CHECK(db.scan({{kept("b"), kept("b")}, 9, true}).empty());
  CHECK(db.scan({key_range::with_prefix(kept("", 1)), 9, true}).empty());
  CHECK(db.scan({key_range::with_prefix(key_in(lifetime::churning, "")), 2, true}) ==
        texts{"d=d1", "c=c1"});
  db.check_row(kept("a"), "a0");
  db.check_row(kept("e"), std::nullopt);
}

TEMPLATE_LIST_TEST_CASE("a fetch gives what single reads would", "[store]", sites) {
  opened<TestType> db;
  const auto other_epoch = take_shard(*db.rows, 1);
  wanted_rows wanted;
  for (const auto kind : lifetimes) {
    for (const std::string name : {"a", "b", "c"}) {
      db.write(putting(key_in(kind, name), name));
      const auto elsewhere = putting(key_in(kind, name, 1), name + "1");
      REQUIRE(db.commit({{1, other_epoch, &elsewhere}}) == commit_status::durable);
    }
    for (const shard_id shard : std::array<shard_id, 3>{0, 1, 2}) {
      for (const auto* name : {"a", "c", "a", "absent"})
        wanted.keys.push_back(key_in(kind, name, shard));
      const auto all = key_range::with_prefix(key_in(kind, "", shard));
      wanted.scans.insert(wanted.scans.end(),
                          {{all, 2}, {all, 2, true}, {all, 0}, {all, SIZE_MAX}});
    }
  }
  db.reopen();
  if (GENERATE(false, true))
    wanted.scans.clear();
  const auto fetched = db.rows->fetch(wanted);
  db.reopen();
  for (const auto& key : wanted.keys)
    CHECK(fetched.values.at(key) == db.rows->get(key));
  for (const auto& request : wanted.scans)
    CHECK(as_texts(fetched.scans.at(request), 2) == db.scan(request));
}

TEMPLATE_LIST_TEST_CASE("a fetch that has enough leaves rows out, and calls none of them absent",
                        "[store]", sites) {
  opened<TestType> db;
  wanted_rows wanted{.enough_bytes = 25'000};
  for (int number = 0; number < 100; ++number)
    db.write(putting(wanted.keys.emplace_back(kept(std::to_string(number))), noise(10'000)));
  db.reopen();
  const auto fetched = db.rows->fetch(wanted);
  CHECK(fetched.values.size() >= 2);
  CHECK(fetched.values.size() < 50);
  for (const auto& [key, value] : fetched.values)
    CHECK((value == noise(10'000)));
  for (const auto& key : wanted.keys)
    db.check_row(key, noise(10'000));
}

TEMPLATE_LIST_TEST_CASE("a merged scan orders rows by what follows their prefix", "[store]",
                        sites) {
  opened<TestType> db;
  const auto kind = GENERATE(from_range(lifetimes));
  for (const std::string name : {"x1", "x4", "x5", "yy2", "yy3", "yy6", "z7"})
    db.write(putting(key_in(kind, name), name));
  const texts prefixes{key_in(kind, "x"), key_in(kind, "none"), key_in(kind, "yy")};
  const auto scan = [&](const char* first, const char* end, std::size_t limit, bool backwards) {
    return as_texts(db.rows->scan_merged({prefixes, first, end, limit, backwards}), 0);
  };
  CHECK(scan("", "", 3, false) == texts{"1=x1", "2=yy2", "3=yy3"});
  CHECK(scan("", "", 3, true) == texts{"6=yy6", "5=x5", "4=x4"});
  CHECK(scan("2", "5", SIZE_MAX, true) == texts{"4=x4", "3=yy3", "2=yy2"});
  CHECK(scan("5", "2", 9, false).empty());
  CHECK(scan("", "", 0, false).empty());
  CHECK(db.rows->scan_merged({.limit = 9}).empty());
}

TEMPLATE_LIST_TEST_CASE("a store applies batches in order, ranges before rows", "[store]", sites) {
  opened<TestType> db;
  const write_batch first{
      .rows = {{kept("a"), {"1"}}, {kept("b"), {"1"}}, {kept("c"), {"1"}}, {kept("d"), {"1"}}}};
  const write_batch second{.erased_ranges = {{kept("a"), kept("d")}}, .rows = {{kept("b"), {"2"}}}};
  REQUIRE(db.commit({{0, db.epoch, &first}, {0, db.epoch, &second}}) == commit_status::durable);
  const scan_request all{key_range::with_prefix(kept("")), 9};
  CHECK(db.scan(all) == texts{"b=2", "d=1"});
  db.write(putting(kept("d"), std::nullopt));
  db.reopen();
  CHECK(db.scan(all) == texts{"b=2"});
}

TEMPLATE_LIST_TEST_CASE("a reader never sees half of a commit", "[store]", sites) {
  opened<TestType> db;
  std::atomic<int> torn{0};
  const auto write_round = [&](int round) {
    const auto left = putting(kept("a"), std::to_string(round));
    const auto right = putting(kept("z"), std::to_string(round));
    REQUIRE(db.commit({{0, db.epoch, &left}, {0, db.epoch, &right}}) == commit_status::durable);
  };
  write_round(0);
  {
    const std::jthread reader{[&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const auto both = db.rows->scan({key_range::with_prefix(kept("")), 9});
        torn += both.size() != 2 || both[0].value != both[1].value ? 1 : 0;
      }
    }};
    for (int round = 1; round <= 100; ++round)
      write_round(round);
  }
  CHECK(torn == 0);
}

TEMPLATE_LIST_TEST_CASE("a get is never behind a scan that came before it", "[store]", sites) {
  opened<TestType> db;
  const auto key = keys::whole_family(0, keys::family::automation).first + "a";
  std::atomic<int> behind{0};
  db.write(putting(key, "0"));
  {
    const std::jthread reader{[&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const auto scanned = db.rows->scan({key_range::with_prefix(key), 1}).at(0).value;
        behind += std::stoi(db.rows->get(key).value_or("-1")) < std::stoi(scanned) ? 1 : 0;
      }
    }};
    for (int round = 1; round <= 300; ++round)
      db.write(putting(key, std::to_string(round)));
  }
  CHECK(behind == 0);
  db.check_row(key, "300");
}

TEMPLATE_LIST_TEST_CASE("one stale epoch keeps a whole commit out", "[store]", sites) {
  opened<TestType> db;
  db.write(putting(kept("old"), "1"));
  const auto stale = take_shard(*db.rows, 1);
  const auto fresh = take_shard(*db.rows, 1);
  const write_batch mine{.erased_ranges = {key_range::with_prefix(kept(""))},
                         .rows = {{kept("new"), {"2"}}}};
  const auto theirs = putting(kept("new", 1), "3");
  CHECK(db.commit({{0, db.epoch, &mine}, {1, stale, &theirs}}) == commit_status::fenced);
  db.reopen();
  db.check_row(kept("old"), "1");
  db.check_row(kept("new"), std::nullopt);
  db.check_row(kept("new", 1), std::nullopt);
  CHECK(db.commit({{0, db.epoch, &mine}, {1, fresh, &theirs}}) == commit_status::durable);
  db.check_row(kept("new", 1), "3");
}

TEMPLATE_LIST_TEST_CASE("epochs rise across a reopening, for taken shards only", "[store]", sites) {
  opened<TestType> db;
  const auto other = take_shard(*db.rows, 63);
  db.reopen();
  const auto epochs = db.rows->take_shards(std::array<shard_id, 1>{0});
  CHECK(epochs[0] > db.epoch);
  CHECK(epochs[63] == other);
  const auto late = putting(kept("a"), "1");
  CHECK(db.commit({{0, db.epoch, &late}}) == commit_status::fenced);
}

TEMPLATE_LIST_TEST_CASE("a peek is unknown or right, warm or cold", "[store]", sites) {
  opened<TestType> db;
  std::map<std::string, std::optional<std::string>> expected;
  for (const auto kind : lifetimes) {
    for (const std::size_t size : {1, 8, 20'000, 32 * 1024, 200'000})
      expected[key_in(kind, std::to_string(size))] = noise(size);
    db.write(putting(key_in(kind, "erased"), "1"));
    expected[key_in(kind, "erased")] = std::nullopt;
  }
  db.reopen();
  for (const auto& [key, value] : expected)
    db.write(putting(key, value));
  for (int round = 0; round < 3; ++round) {
    for (const auto& [key, value] : expected) {
      db.check_row(key, value);
      db.check_row(key, value);
      db.check_row(key + " never written", std::nullopt);
    }
    db.reopen();
  }
}

TEMPLATE_LIST_TEST_CASE("an expiring row reads back as it was written", "[store]", sites) {
  opened<TestType> db;
  const auto key = key_in(lifetime::expiring, "a");
  const auto tomorrow = std::chrono::time_point_cast<duration>(std::chrono::system_clock::now()) +
                        std::chrono::days{1};
  db.write({.rows = {{key, {.value = "body", .expires_at = tomorrow}}}});
  for (int round = 0; round < 2; ++round) {
    db.check_row(key, "body");
    CHECK(db.scan({key_range::with_prefix(key), 9}) == texts{"a=body"});
    db.reopen();
  }
}

TEMPLATE_LIST_TEST_CASE("a store refuses another master key, and is unharmed", "[store]", sites) {
  opened<TestType> db;
  db.write(putting(kept("a"), "1"));
  db.rows.reset();
  const auto refused = db.site.open("another key");
  REQUIRE_FALSE(refused);
  CHECK_THAT(refused.error().message, Contains("another master key"));
  db.reopen();
  db.check_row(kept("a"), "1");
}

TEMPLATE_LIST_TEST_CASE("a store behaves like an ordered map", "[store]", sites) {
  const auto seed = GENERATE(1U, 2U, 3U);
  CAPTURE(seed);
  opened<TestType> db;
  model expected{seed};
  for (int step = 1; step <= 200; ++step) {
    CAPTURE(step);
    std::vector<write_batch> batches(1 + expected.pick(4));
    std::vector<fenced_batch> group;
    for (auto& batch : batches) {
      batch = expected.next_batch();
      group.push_back({0, db.epoch, &batch});
    }
    REQUIRE(db.commit(group) == commit_status::durable);
    if (step % 50 == 0)
      db.reopen();
    for (int probe = 0; probe < 4; ++probe) {
      const auto key = expected.any_key();
      db.check_row(key, expected.get(key));
      const auto wanted = expected.any_scan();
      REQUIRE((db.scan(wanted) == expected.scan(wanted)));
    }
  }
}

TEMPLATE_LIST_TEST_CASE("a dump has every row as of one moment", "[store]", sites) {
  opened<TestType> db;
  const instant later = std::chrono::sys_days{std::chrono::year{2200} / 1 / 1};
  write_batch all;
  for (const auto kind : lifetimes)
    for (int number = 0; number < 1500; ++number)
      all.rows[key_in(kind, std::to_string(number))] = {noise(number % 500 == 0 ? 50'000 : 9),
                                                        kind == lifetime::expiring ? later : never};
  db.write(all);
  std::size_t seen = 0;
  db.rows->dump(
      [&](std::string_view key, std::string_view value, instant expires_at) {
        if (seen++ == 0)
          db.write({.erased_ranges = {key_range::with_prefix(key_in(lifetime::expiring, ""))},
                    .rows = {{key_in(lifetime::churning, "late"), {"1"}}}});
        const auto& expected = all.rows.at(std::string{key});
        REQUIRE((expected.value == value && expected.expires_at == expires_at));
      },
      {});
  CHECK(seen == all.rows.size());
}

TEMPLATE_LIST_TEST_CASE("a store takes keys as long as it says", "[store]", sites) {
  opened<TestType> db;
  const auto key = kept(noise(std::min<std::size_t>(db.rows->longest_key(), 10'000) - 2));
  db.write(putting(key, "1"));
  db.reopen();
  db.check_row(key, "1");
}

TEMPLATE_LIST_TEST_CASE("epochs can be raised, but never lowered", "[store]", sites) {
  opened<TestType> db;
  db.rows->raise_epochs(40);
  db.rows->raise_epochs(2);
  db.reopen();
  CHECK(take_shard(*db.rows, 9) == 41);
}

TEST_CASE("PostgreSQL refuses a store that is too new", "[store]") {
  opened<postgres_site> db;
  db.site.run("update reeve.about set version = version + 1");
  CHECK_THAT(db.site.open("key").error().message, Contains("use a newer Reeve"));
}

TEST_CASE("PostgreSQL's store outlives its connections", "[store]") {
  opened<postgres_site> db;
  db.write(putting(kept("a"), "1"));
  CHECK(db.scan({key_range::with_prefix(kept("")), 9}) == texts{"a=1"});
  db.site.run("select pg_terminate_backend(pid, 20000) from pg_stat_activity "
              "where datname = current_database() and pid <> pg_backend_pid()");
  db.write(putting(kept("a"), "2"));
  CHECK(db.scan({key_range::with_prefix(kept("")), 9}) == texts{"a=2"});
}

TEST_CASE("a URL that cannot be read is refused without its password", "[store]") {
  const auto refused = open_postgres_store("postgres://reeve:hunter%zz@127.0.0.1:1/db", "key");
  CHECK_THAT(refused.error().message, Contains("percent-encode") && !Contains("hunter"));
}

TEST_CASE("RocksDB refuses a store that is too new", "[store]") {
  opened<rocksdb_site> db;
  db.write(putting(std::string{"\xff\x01"} + "about", encode(future_about{})));
  db.rows.reset();
  const auto refused = db.site.open("key");
  REQUIRE_FALSE(refused);
  CHECK_THAT(refused.error().message, Contains("has format " + std::to_string(store_version + 1)) &&
                                          Contains("use a newer Reeve"));
}

TEST_CASE("RocksDB peeks at fresh rows, and leaves those on disk alone", "[store]") {
  opened<rocksdb_site> db;
  // Opening reads a kept row, which would bring its neighbours into the cache.
  const auto key = key_in(lifetime::churning, "a");
  db.write(putting(key, "1"));
  CHECK(db.rows->peek(key).value == "1");
  CHECK(db.rows->peek(key + "b").known);
  db.reopen();
  CHECK_FALSE(db.rows->peek(key).known);
}
