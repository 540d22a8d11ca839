#pragma once

#include "storage/row_cache.hpp"
#include "storage/store.hpp"

#include <deque>
#include <limits>

namespace reeve {

/// A row cache for each shard. They share one memory limit, so that a busy shard can hold the rows
/// of all its active runs. Safe on any thread.
class shard_caches {
public:
  /// A read that has begun.
  struct reading {
    fetched_rows known;
    wanted_rows unknown; ///< No key is in it twice.
    std::map<shard_id, std::uint64_t> tickets;
  };

  /// The rows take up to half of `memory`, since keeping small rows costs as much again.
  explicit shard_caches(std::size_t memory = std::numeric_limits<std::size_t>::max());

  row_cache& of(shard_id shard) { return caches_.at(shard); }
  peeked_row find(const std::string& key);

  /// Read `unknown` from the store between these two. A row that is written meanwhile, or whose
  /// shard changes hands, is not kept.
  reading begin_read(const wanted_rows& wanted);
  void end_read(const reading& begun, const fetched_rows& found);

  /// As in `row_cache`.
  void begin_write(std::span<const fenced_batch> batches);
  void end_write(std::span<const fenced_batch> batches);

private:
  void stay_within_allowance();

  std::size_t allowance_; ///< For the newer shelves of all shards.
  std::deque<row_cache> caches_;
};

} // namespace reeve
