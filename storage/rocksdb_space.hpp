#pragma once

#include "storage/disk_reserve.hpp"

#include <rocksdb/env.h>
#include <rocksdb/options.h>

#include <atomic>
#include <chrono>
#include <memory>

namespace reeve {

/// Keeps RocksDB from running out of room. Its writes draw on a `disk_reserve`, it allocates ahead
/// only while much is free, and a compaction that does not fit fails alone before the disk is full.
/// Safe on any thread.
class rocksdb_space {
public:
  /// The folder must exist.
  explicit rocksdb_space(const std::filesystem::path& folder);

  /// This must outlive a database that is opened with the options.
  void apply_to(rocksdb::DBOptions& options);

  /// Whether new work is about to be refused, as the last write saw it.
  [[nodiscard]] bool is_tight();
  /// While space is being given back, each compaction is tried, whatever became of the last.
  void set_reclaiming(bool is_reclaiming) { is_reclaiming_ = is_reclaiming; }

private:
  using clock = std::chrono::steady_clock;
  class guarded_file;
  class guarded_file_system;

  [[nodiscard]] bool begin_write(std::uint64_t bytes);
  [[nodiscard]] bool may_allocate_ahead();

  disk_reserve reserve_;
  std::atomic<bool> is_reclaiming_{false};
  std::atomic<clock::time_point> next_compaction_{};
  std::unique_ptr<rocksdb::Env> env_;
};

} // namespace reeve
