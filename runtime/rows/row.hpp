#pragma once

#include "runtime/base/time.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

using shard_id = std::uint8_t;
inline constexpr std::size_t shard_count = 64;

/// How long a family's rows live. A store keeps each kind apart, so that scans of kept rows do not
/// wade through the tombstones of churning ones.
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

struct row_change {
  std::optional<std::string> value; ///< None erases the row.
  /// For expiring families: from then on the store may drop the row, at its leisure.
  instant expires_at = never;
};

/// Changes to one shard that happen together or not at all.
struct write_batch {
  std::vector<key_range> erased_ranges; ///< Applied before `rows`.
  std::map<std::string, row_change> rows;
  /// The erased ranges are large, so their disk space is worth going back for.
  bool reclaim_space = false;

  [[nodiscard]] bool empty() const { return rows.empty() && erased_ranges.empty(); }
};

/// Somewhere to read rows from: the store itself, or a decision's view of it.
class row_source {
public:
  virtual ~row_source() = default;
  virtual std::optional<std::string> get(const std::string& key) = 0;
  virtual std::vector<row> scan(const scan_request& wanted) = 0;
};

/// The outcome of a read that may not wait.
struct peeked_row {
  bool known = false; ///< False if only a slow read can tell.
  std::optional<std::string> value;
};

} // namespace reeve
