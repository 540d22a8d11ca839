#include "storage/postgres_store.hpp"

#include "runtime/cache/workspace_cache.hpp"
#include "storage/net_change.hpp"
#include "storage/postgres_blobs.hpp"
#include "storage/postgres_connection.hpp"
#include "storage/postgres_format.hpp"
#include "storage/postgres_reads.hpp"
#include "storage/shard_caches.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <set>
#include <thread>

namespace reeve {
namespace {

using namespace std::chrono_literals;
using postgres::array;
using postgres::bigint;

constexpr const char* schema =
#include <postgres_schema.inc>
    ;
constexpr const char* blobs_schema =
#include <postgres_blobs.inc>
    ;

constexpr std::size_t most_reading_connections = 8;
/// Shorter than a lease, because a node that has lost its lease has no use for the connection.
constexpr duration patience_for_restart = 4s;

/// The statements with which a dump reads one table.
struct statements {
  const char* get;
  const char* dump;
};

#define REEVE_STATEMENTS(table, expiry)                                                            \
  statements {                                                                                     \
    "select value from reeve." table " where key = $1",                                            \
        "select key, case when octet_length(value) <= 16384 then value end, " expiry               \
        " from reeve." table " where key > $1 order by key limit 1000"                             \
  }

/// One for each `lifetime`, in its order.
constexpr std::array tables{REEVE_STATEMENTS("kept", "9223372036854775807"),
                            REEVE_STATEMENTS("churning", "9223372036854775807"),
                            REEVE_STATEMENTS("expiring", "expires_at")};

std::size_t table_of(std::string_view key) {
  return static_cast<std::size_t>(lifetime_of(key));
}

array numbers(const auto& all) {
  array list{array::of_bigints};
  for (const auto number : all)
    list.add(bigint(static_cast<std::int64_t>(number)));
  return list;
}

/// The changes to one table.
struct columns {
  array keys{array::of_bytes};
  array values{array::of_bytes};
  array erased{array::of_bytes};
};

/// Gives false if it is fenced, and null if it names a blob that was swept.
constexpr const char* commit_statement = R"(
  select case
    when case when cardinality($16::bytea[]) > 0 then not reeve.holds($1, $2) end then false
    when case when cardinality($16) > 0 then not reeve.use_blobs($16, $17, $18, $19::bigint = 1) end
      then null
    else reeve.commit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
  end)";

/// Returns false if the batches were refused because a shard has a newer owner.
bool call_commit(postgres::connection& line, std::span<const fenced_batch> batches) {
  std::set<std::pair<shard_id, std::uint64_t>> claims;
  std::set<shard_id> changed_workspaces;
  for (const auto& [shard, epoch, changes, is_import] : batches) {
    claims.emplace(shard, epoch);
    for (const auto& [key, change] : changes->rows)
      if (workspace_cache::caches(key))
        changed_workspaces.insert(shard);
  }
  array shards{array::of_bigints};
  array epochs{array::of_bigints};
  for (const auto& [shard, epoch] : claims) {
    shards.add(bigint(shard));
    epochs.add(bigint(static_cast<std::int64_t>(epoch)));
  }
  const net_change net{batches};
  array firsts{array::of_bytes};
  array ends{array::of_bytes};
  for (const auto& [first, end] : net.erased_ranges) {
    firsts.add(first);
    ends.add(end);
  }
  std::array<columns, tables.size()> all;
  array expiries{array::of_bigints};
  for (const auto& [key, change] : net.rows) {
    auto& into = all.at(table_of(key));
    (change->value ? into.keys : into.erased).add(key);
    if (change->value)
      into.values.add(*change->value);
    if (change->value && lifetime_of(key) == lifetime::expiring)
      expiries.add(bigint(change->expires_at));
  }
  const auto& [kept, churning, expiring] = all;
  const use_columns uses{net};
  const auto outcome = line.run(
      commit_statement, {shards, epochs, numbers(changed_workspaces), firsts, ends, kept.keys,
                         kept.values, kept.erased, churning.keys, churning.values, churning.erased,
                         expiring.keys, expiring.values, expiring.erased, expiries, uses.keys,
                         uses.digests, uses.expiries, bigint(net.is_import ? 1 : 0)});
  if (outcome.is_null(0, 0))
    fail_for_swept_blob();
  return outcome.number(0, 0) != 0;
}

class postgres_store final : public store {
public:
  postgres_store(const std::string& url, std::size_t memory)
      : url_(url), writer_(url, patience_for_restart),
        readers_(url, patience_for_restart, most_reading_connections),
        blobs_(url, patience_for_restart), caches_(memory) {}

  std::optional<std::string> get(const std::string& key) override {
    if (auto kept = caches_.find(key); kept.known)
      return std::move(kept.value);
    return std::move(fetch({.keys = {key}}).values.at(key));
  }

  peeked_row peek(const std::string& key) override { return caches_.find(key); }

  fetched_rows fetch(const wanted_rows& wanted) override {
    auto reading = caches_.begin_read(wanted);
    if (reading.unknown.empty())
      return std::move(reading.known);
    auto found = postgres::fetch(readers_, reading.unknown);
    caches_.end_read(reading, found);
    found.add(std::move(reading.known));
    return found;
  }

  std::vector<row> scan(const scan_request& wanted) override {
    return postgres::scan(readers_, wanted);
  }

  std::vector<row> scan_merged(const merged_scan& wanted) override {
    return postgres::scan_merged(readers_, wanted);
  }

  shard_epochs take_shards(std::span<const shard_id> shards) override {
    writer_.run_script("begin");
    const auto wrong = raise_format(writer_, {});
    writer_.run_script("commit");
    if (wrong)
      throw store_failure{wrong->message};
    writer_.run("update reeve.shards set epoch = epoch + 1 where shard = any($1)",
                {numbers(shards)});
    const auto found = writer_.run("select epoch from reeve.shards order by shard");
    shard_epochs epochs{};
    for (int shard = 0; shard < found.size(); ++shard)
      epochs.at(shard) = found.number(shard, 0);
    return epochs;
  }

  void raise_epochs(std::uint64_t least) override {
    writer_.run("update reeve.shards set epoch = greatest(epoch, $1)",
                {bigint(static_cast<std::int64_t>(least))});
  }

  /// An entry of an index may fill a third of a page.
  [[nodiscard]] std::size_t longest_key() const override { return 2600; }

  void set_sole_writer(shard_id shard, bool is_sole) override {
    caches_.of(shard).switch_to(is_sole);
  }

  blob_store& blobs() override { return blobs_; }

  commit_status commit(std::span<const fenced_batch> batches) override {
    caches_.begin_write(batches);
    if (!call_commit(writer_, batches))
      return commit_status::fenced;
    caches_.end_write(batches);
    return commit_status::durable;
  }

  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override {
    postgres::connection line{url_, {}};
    line.run_script("begin isolation level repeatable read read only");
    for (const auto& table : tables)
      dump(line, table, visit);
    if (visit_blob)
      dump_blobs(line, visit_blob);
    // This fails if the connection was reopened during the dump, which would then mix two
    // snapshots.
    line.run_script("savepoint same_moment");
  }

private:
  /// Large values are read one at a time, which bounds a page's size.
  static void dump(postgres::connection& line, const statements& table, const row_visitor& visit) {
    std::string key;
    for (auto page = line.run(table.dump, {key}); page.size() > 0;
         page = line.run(table.dump, {key}))
      for (int index = 0; index < page.size(); ++index) {
        key = page.bytes(index, 0);
        const auto value = page.bytes(index, 1);
        visit(key, value.empty() ? line.run(table.get, {key}).bytes(0, 0) : value,
              page.time(index, 2));
      }
  }

  /// The node that holds shard 0 does this for the whole cluster.
  void drop_expired_until(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any sleep;
    while (!sleep.wait_for(lock, stop, 1min, [&] { return stop.stop_requested(); })) {
      try {
        while (caches_.of(0).is_on() && !stop.stop_requested() && drop_some_expired()) {
        }
      } catch (const store_failure& failure) {
        spdlog::warn("expired rows stay for now: {}", failure.what());
      }
    }
  }

  bool drop_some_expired() {
    return readers_
               .read("delete from reeve.expiring where key = any(array(select key from "
                     "reeve.expiring where expires_at < (extract(epoch from now()) * 1e6)::bigint "
                     "limit 2000 for update skip locked)) returning true",
                     {})
               .size() > 0;
  }

  std::string url_;
  postgres::connection writer_;
  postgres::pool readers_;
  postgres_blobs blobs_;
  shard_caches caches_;
  std::jthread cleaner_{[this](const std::stop_token& stop) { drop_expired_until(stop); }};
};

bool has_table(postgres::connection& line, std::string_view name) {
  return line.run("select from pg_tables where schemaname = 'reeve' and tablename = $1::text",
                  {name})
             .size() > 0;
}

/// Several nodes may start at once on an empty database.
void ensure_schema(postgres::connection& line, const std::string& key_name) {
  line.run_script("begin; select pg_advisory_xact_lock(hashtext('reeve'))");
  if (!has_table(line, "about")) {
    line.run_script(schema);
    line.run("insert into reeve.about values ($1, $2)", {bigint(store_version), key_name});
  }
  // A node of an earlier release ignores these tables, so they need not wait for it to stop.
  if (!has_table(line, "blobs"))
    line.run_script(blobs_schema);
  // Without a key, the row cannot be changed in a database that is replicated logically.
  if (line.run("select from pg_constraint where conrelid = 'reeve.about'::regclass and contype = "
               "'p'")
          .size() == 0)
    line.run_script("alter table reeve.about add primary key (key_name)");
  line.run_script("commit");
}

} // namespace

result<std::unique_ptr<store>>
open_postgres_store(const std::string& url, const std::string& key_name, std::size_t memory) {
  const auto refusal = [](std::string_view why) {
    return fault{fmt::format("cannot open the store in PostgreSQL: {}", why)};
  };
  try {
    postgres::connection line{url, {}};
    ensure_schema(line, key_name);
    const auto about =
        line.run("select version, key_name, current_setting('fsync')::boolean from reeve.about");
    if (about.number(0, 0) > store_version)
      return refusal(too_new(about.number(0, 0)));
    if (about.bytes(0, 1) != key_name)
      return refusal("its secrets were sealed under another master key; give every node the same "
                     "REEVE_MASTER_KEY");
    if (about.number(0, 2) == 0)
      spdlog::warn("PostgreSQL runs with fsync off, so a power cut can lose acknowledged work");
    return std::unique_ptr<store>{std::make_unique<postgres_store>(url, memory)};
  } catch (const store_failure& failure) {
    return refusal(failure.what());
  }
}

} // namespace reeve
