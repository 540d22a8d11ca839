#pragma once

#include "runtime/base/time.hpp"
#include "runtime/rows/blob.hpp"

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

using shard_id = std::uint8_t;
inline constexpr std::size_t shard_count = 64;

/// How long a family's rows live. A store keeps each kind apart, so that scans of long-lived rows
/// are not slowed by the tombstones of rows that are often deleted.
enum class lifetime : std::uint8_t { kept, churning, expiring };

/// A key's first byte is its shard, and the top two bits of its second are its lifetime.
inline lifetime lifetime_of(std::string_view key) {
  return static_cast<lifetime>(static_cast<std::uint8_t>(key.at(1)) >> 6U);
}

struct row {
  std::string key;
  std::string value;
};

/// From `first` up to but not including `end`, within one shard and family.
struct key_range {
  std::string first;
  std::string end;

  static key_range with_prefix(std::string prefix);
  auto operator<=>(const key_range&) const = default;
};

struct scan_request {
  key_range range;
  std::size_t limit = 0;
  bool backwards = false;

  auto operator<=>(const scan_request&) const = default;
};

/// Scans several prefixes of one family as if they were one, such as a list that is spread over the
/// shards. Rows are compared by what follows their prefix, and so are the bounds.
struct merged_scan {
  std::vector<std::string> prefixes;
  std::string first;
  std::string end; ///< Not included. Empty for no bound.
  std::size_t limit = 0;
  bool backwards = false;

  [[nodiscard]] key_range range_under(const std::string& prefix) const;
};

/// Rows to read together. They may lie in any shards and families.
struct wanted_rows {
  std::vector<std::string> keys;
  std::vector<scan_request> scans;
  /// Once the values of `keys` add up to this, the source may leave the other keys out.
  std::size_t enough_bytes = std::numeric_limits<std::size_t>::max();

  [[nodiscard]] bool empty() const { return keys.empty() && scans.empty(); }
};

struct fetched_rows {
  std::map<std::string, std::optional<std::string>> values; ///< None if there is no such row.
  std::map<scan_request, std::vector<row>> scans;

  /// Where both have a row, this one keeps its own.
  void add(fetched_rows more);
};

struct row_change {
  std::optional<std::string> value; ///< None erases the row.
  /// For expiring families: from then on the store may drop the row, whenever it likes.
  instant expires_at = never;
  std::vector<blob_id> blobs; ///< Those that the value names. They are stored already.
};

/// Changes to one shard that happen together or not at all.
struct write_batch {
  std::vector<key_range> erased_ranges; ///< Applied before `rows`.
  std::map<std::string, row_change> rows;
  /// The erased ranges are large, so the store should reclaim their disk space.
  bool reclaim_space = false;
  blob_pin pin; ///< Of the blobs that were written for it.

  [[nodiscard]] bool empty() const { return rows.empty() && erased_ranges.empty(); }
};

/// The outcome of a read that is not allowed to block.
struct peeked_row {
  bool known = false; ///< False if only a slow read can tell.
  std::optional<std::string> value;
};

/// Somewhere to read rows from: the store itself, or a decision's view of it.
class row_source {
public:
  virtual ~row_source() = default;
  virtual std::optional<std::string> get(const std::string& key) = 0;
  virtual std::vector<row> scan(const scan_request& wanted) = 0;

  /// Gives the row only if that needs no I/O.
  virtual peeked_row peek(const std::string& /*key*/) { return {}; }

  /// Appends a part of a blob. Throws `unreadable_row` if it is missing or damaged.
  virtual void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                         std::string& into);

  /// Unless overridden, these two make one call of `get` or `scan` after another. A store that is
  /// across a network makes one round trip for each.
  virtual fetched_rows fetch(const wanted_rows& wanted);
  /// The keys in the result lack their prefix.
  virtual std::vector<row> scan_merged(const merged_scan& wanted);
};

/// Sorts the rows by key, and keeps the first `count` in that direction.
void keep_first(std::vector<row>& rows, std::size_t count, bool backwards);

} // namespace reeve
