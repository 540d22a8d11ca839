#include "storage/postgres_reads.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::postgres {
namespace {

/// One for each `lifetime`, in its order.
constexpr std::array table_names{"kept", "churning", "expiring"};
/// A walk is a table and a direction.
constexpr std::size_t walk_count = 2 * table_names.size();

std::size_t walk_of(std::string_view key, bool backwards) {
  return 2 * static_cast<std::size_t>(lifetime_of(key)) + (backwards ? 1 : 0);
}

const char* table_in(std::size_t walk) {
  return table_names.at(walk / 2);
}

const char* direction_in(std::size_t walk) {
  return walk % 2 == 0 ? "asc" : "desc";
}

/// Every statement gives a key and a value. Those of `fetch` add the number of the scan that found
/// the row, counted from one, or zero for a row that was wanted by its key.
struct read_statements {
  std::string keys;
  std::string keys_and_scans;
  std::array<std::string, walk_count> one_scan;
  std::array<std::string, walk_count> merged;
  std::array<std::string, walk_count> small_scan;
  std::array<std::string, walk_count> small_merged;
};

/// Takes the keys for each table, and `enough_bytes`. A value that is left out is null.
constexpr const char* select_by_keys = R"(
  select key, case when sum(octet_length(value)) over (rows unbounded preceding)
                        - octet_length(value) < $4::bigint then value end, 0::bigint
  from (select key, value from reeve.kept where key = any($1::bytea[])
        union all select key, value from reeve.churning where key = any($2::bytea[])
        union all select key, value from reeve.expiring where key = any($3::bytea[])) found)";

constexpr const char* select_by_scans = R"(
  select found.key, found.value, scan.number
  from unnest($5::bytea[], $6::bytea[], $7::bigint[], $8::bigint[])
         with ordinality scan (low, high, most, walk, number),
       lateral ({}) found)";

constexpr const char* select_one_walk = R"(
  (select key, value from reeve.{0} where scan.walk = {2} and key >= scan.low and key < scan.high
   order by key {1} limit scan.most))";

constexpr const char* select_one_scan =
    "select key, value from reeve.{0} where key >= $1 and key < $2 order by key {1} limit $3";

constexpr const char* select_merged = R"(
  select substring(found.key from octet_length(scan.prefix) + 1) as rest, found.value
  from unnest($1::bytea[], $2::bytea[], $3::bytea[]) scan (prefix, low, high),
       lateral (select key, value from reeve.{0} where key >= scan.low and key < scan.high
                order by key {1} limit $4) found
  order by rest {1} limit $4)";

/// Gives a scan's keys alone if its values are too many bytes.
constexpr const char* select_if_small = R"(
  select key, case when sum(octet_length(value)) over () <= {2} then value end
  from ({0}) scanned (key, value) order by key {1})";
constexpr std::size_t most_in_small_scan = 4 * limits::megabyte;

read_statements write_statements() {
  read_statements all{.keys = select_by_keys};
  std::string walks;
  for (std::size_t walk = 0; walk < walk_count; ++walk) {
    const auto* table = table_in(walk);
    const auto* direction = direction_in(walk);
    all.one_scan.at(walk) = fmt::format(select_one_scan, table, direction);
    all.merged.at(walk) = fmt::format(select_merged, table, direction);
    all.small_scan.at(walk) =
        fmt::format(select_if_small, all.one_scan.at(walk), direction, most_in_small_scan);
    all.small_merged.at(walk) =
        fmt::format(select_if_small, all.merged.at(walk), direction, most_in_small_scan);
    walks += (walk == 0 ? "" : " union all") + fmt::format(select_one_walk, table, direction, walk);
  }
  all.keys_and_scans = all.keys + " union all" + fmt::format(select_by_scans, walks);
  return all;
}

const read_statements& read_sql() {
  static const auto all = write_statements();
  return all;
}

std::string size_argument(std::size_t size) {
  return bigint(static_cast<std::int64_t>(
      std::min<std::size_t>(size, std::numeric_limits<std::int64_t>::max())));
}

/// A result arrives all at once, so a meter could not stop it half way.
bool must_be_small() {
  const auto* meter = work_meter::current();
  return meter != nullptr && meter->tier() != work_tier::large;
}

std::vector<row> rows_in(const table& found) {
  if (found.size() > 0 && found.is_null(0, 1))
    throw needs_tier{work_tier::large};
  std::vector<row> rows;
  rows.reserve(found.size());
  for (int index = 0; index < found.size(); ++index)
    rows.push_back({found.text(index, 0), found.text(index, 1)});
  return rows;
}

table select_wanted(pool& readers, const wanted_rows& wanted) {
  std::vector keys(table_names.size(), array{array::of_bytes});
  for (const auto& key : wanted.keys)
    keys.at(static_cast<std::size_t>(lifetime_of(key))).add(key);
  const auto enough = size_argument(wanted.enough_bytes);
  if (wanted.scans.empty())
    return readers.read(read_sql().keys.c_str(), {keys[0], keys[1], keys[2], enough});
  array lows{array::of_bytes};
  array highs{array::of_bytes};
  array limits{array::of_bigints};
  array walks{array::of_bigints};
  for (const auto& [range, limit, backwards] : wanted.scans) {
    lows.add(range.first);
    highs.add(range.end);
    limits.add(size_argument(limit));
    walks.add(size_argument(walk_of(range.first, backwards)));
  }
  return readers.read(read_sql().keys_and_scans.c_str(),
                      {keys[0], keys[1], keys[2], enough, lows, highs, limits, walks});
}

} // namespace

fetched_rows fetch(pool& readers, const wanted_rows& wanted) {
  fetched_rows fetched;
  if (wanted.keys.empty() && wanted.scans.size() == 1) {
    fetched.scans[wanted.scans.front()] = scan(readers, wanted.scans.front());
    return fetched;
  }
  for (const auto& key : wanted.keys)
    fetched.values[key] = std::nullopt;
  std::vector<std::vector<row>> scanned(wanted.scans.size());
  const auto found = select_wanted(readers, wanted);
  for (int index = 0; index < found.size(); ++index) {
    if (const auto scan_number = found.number(index, 2); scan_number != 0)
      scanned.at(scan_number - 1).push_back({found.text(index, 0), found.text(index, 1)});
    else if (found.is_null(index, 1))
      fetched.values.erase(found.text(index, 0));
    else
      fetched.values[found.text(index, 0)] = found.text(index, 1);
  }
  for (std::size_t index = 0; index < scanned.size(); ++index) {
    const auto& request = wanted.scans[index];
    // SQL promises no order for the rows of a union.
    keep_first(scanned[index], request.limit, request.backwards);
    fetched.scans[request] = std::move(scanned[index]);
  }
  return fetched;
}

std::vector<row> scan(pool& readers, const scan_request& wanted) {
  const auto& [first, end] = wanted.range;
  const auto& statements = must_be_small() ? read_sql().small_scan : read_sql().one_scan;
  const auto& statement = statements.at(walk_of(first, wanted.backwards));
  return rows_in(readers.read(statement.c_str(), {first, end, size_argument(wanted.limit)}));
}

std::vector<row> scan_merged(pool& readers, const merged_scan& wanted) {
  if (wanted.prefixes.empty())
    return {};
  array prefixes{array::of_bytes};
  array lows{array::of_bytes};
  array highs{array::of_bytes};
  for (const auto& prefix : wanted.prefixes) {
    const auto [first, end] = wanted.range_under(prefix);
    prefixes.add(prefix);
    lows.add(first);
    highs.add(end);
  }
  const auto& statements = must_be_small() ? read_sql().small_merged : read_sql().merged;
  const auto& statement = statements.at(walk_of(wanted.prefixes.front(), wanted.backwards));
  return rows_in(
      readers.read(statement.c_str(), {prefixes, lows, highs, size_argument(wanted.limit)}));
}

} // namespace reeve::postgres
