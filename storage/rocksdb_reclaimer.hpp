#pragma once

#include "storage/rocksdb_space.hpp"
#include "storage/store.hpp"

#include <rocksdb/db.h>

#include <bitset>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace reeve {

/// Gives back the space of erased rows sooner than ordinary compactions would: at once after a
/// deletion, and for all that was erased, as by `retention`, once the disk is tight.
class rocksdb_reclaimer {
public:
  /// The database and `space` must outlive this. `families` has one for each `lifetime`.
  rocksdb_reclaimer(rocksdb::DB& db, std::vector<rocksdb::ColumnFamilyHandle*> families,
                    rocksdb_space& space);
  ~rocksdb_reclaimer();

  /// Hold this while a commit is written.
  [[nodiscard]] std::unique_lock<std::timed_mutex> begin_commit() {
    return std::unique_lock{writing_};
  }
  /// Call it after each commit.
  void note(std::span<const fenced_batch> committed);

private:
  using clock = std::chrono::steady_clock;

  void work_until(const std::stop_token& stop);
  /// These two need the lock.
  [[nodiscard]] bool should_tidy() const { return is_tight_ && untidy_shards_.any(); }
  std::vector<key_range> take_untidy_shard();
  /// Returns the ranges that there was no room to compact.
  std::vector<key_range> reclaim(std::vector<key_range> ranges);
  void drop_whole_files(const std::vector<key_range>& deleted);
  /// Returns those that were still empty, and have been erased once more.
  std::vector<key_range> erase_again(std::vector<key_range> ranges);
  [[nodiscard]] bool is_empty(const key_range& range) const;
  [[nodiscard]] rocksdb::ColumnFamilyHandle* family_of(const key_range& range) const {
    return families_.at(static_cast<std::size_t>(lifetime_of(range.first)));
  }
  [[nodiscard]] bool compact(const key_range& range, bool moves_large_values);

  rocksdb::DB* db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
  rocksdb_space* space_;

  std::timed_mutex writing_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::vector<key_range> deleted_;
  /// Nothing tells what was erased before the store opened, so at first this has all.
  std::bitset<shard_count> untidy_shards_ = std::bitset<shard_count>{}.set();
  std::size_t next_shard_ = 0;
  bool is_tight_ = false;
  std::jthread thread_;
};

} // namespace reeve
