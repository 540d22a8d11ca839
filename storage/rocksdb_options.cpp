#include "storage/rocksdb_options.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/policy/disk_marks.hpp"

#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <limits>

namespace reeve {
namespace {

using limits::megabyte;

/// The block cache, and four memtables for each family.
constexpr std::size_t usual_cache = 24 * megabyte;
constexpr std::size_t usual_memtable = 16 * megabyte;
constexpr std::size_t usual_memory = usual_cache + 4 * (usual_memtable + 2 * (usual_memtable / 4));

std::size_t within_memory(std::size_t usual, const rocksdb_room& room) {
  return usual * std::min(room.memory, usual_memory) / usual_memory;
}

/// What stays free when new work stops. Flushes and compactions have to fit in that.
std::uint64_t floor_of(const rocksdb_room& room) {
  return free_space_kept(room.disk == 0 ? std::numeric_limits<std::uint64_t>::max() : room.disk,
                         disk_use::new_work);
}

/// The size from which those of logs, memtables and files derive.
std::size_t file_unit(const rocksdb_room& room) {
  return std::clamp<std::uint64_t>(floor_of(room) / 16, megabyte, usual_memtable);
}

bool is_small(const rocksdb_room& room) {
  return file_unit(room) < usual_memtable;
}

class drop_expired final : public rocksdb::CompactionFilter {
public:
  bool Filter(int /*level*/, const rocksdb::Slice& /*key*/, const rocksdb::Slice& value,
              std::string* /*new_value*/, bool* /*changed*/) const override {
    const auto now = std::chrono::time_point_cast<duration>(std::chrono::system_clock::now());
    return stamp_at(value.ToStringView(), 0) <= now;
  }
  [[nodiscard]] const char* Name() const override { return "reeve.drop_expired"; }
};

/// Indexes and filters live in the cache, in pieces, so memory does not grow with the store.
std::shared_ptr<rocksdb::TableFactory> tables(const rocksdb_room& room) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(within_memory(usual_cache, room), 3);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  table.block_size = std::size_t{16} * 1024;
  return std::shared_ptr<rocksdb::TableFactory>{rocksdb::NewBlockBasedTableFactory(table)};
}

rocksdb::ColumnFamilyOptions family_options(std::shared_ptr<rocksdb::TableFactory> tables,
                                            const rocksdb_room& room, std::size_t memtable_bytes) {
  rocksdb::ColumnFamilyOptions options;
  options.table_factory = std::move(tables);
  options.write_buffer_size = memtable_bytes;
  options.max_write_buffer_number = 4;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.compression = rocksdb::kLZ4Compression;
  options.level_compaction_dynamic_level_bytes = true;
  options.target_file_size_base = 2 * file_unit(room);
  options.max_compaction_bytes = floor_of(room) / (is_small(room) ? 4 : 2);
#if ROCKSDB_MAJOR < 9
  options.ignore_max_compaction_bytes_for_input = false;
#endif
  // Writes slow down when compactions lag. They must not stop, since deletions are among them, and
  // compactions may be waiting for room.
  options.level0_stop_writes_trigger = std::numeric_limits<int>::max() / 2;
  // Each flush spans all families, so compacting level 0 rewrites the whole level below it. Hence
  // that is done seldom, and that level is small.
  options.level0_file_num_compaction_trigger = 6;
  options.max_bytes_for_level_base = 2 * memtable_bytes;
  // The further compactions lag, the more room each needs.
  if (is_small(room)) {
    options.level0_file_num_compaction_trigger = 4;
    options.level0_slowdown_writes_trigger = 8;
    options.soft_pending_compaction_bytes_limit = 2 * floor_of(room);
  }
  // Compactions then move a reference to a large payload, and not the payload. But the room that
  // they need is then hard to bound, which a small disk cannot afford.
  options.enable_blob_files = !is_small(room);
  options.min_blob_size = std::size_t{32} * 1024;
  options.blob_compression_type = rocksdb::kLZ4Compression;
  options.enable_blob_garbage_collection = true;
  return options;
}

} // namespace

rocksdb::DBOptions database_options(const rocksdb_room& room) {
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.max_total_wal_size = 3 * file_unit(room);
  options.max_open_files = 200;
  // One job is for flushes. A small disk has room for one compaction at a time.
  options.max_background_jobs = is_small(room) ? 2 : 3;
  options.max_manifest_file_size = file_unit(room);
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.max_log_file_size = file_unit(room) / 16;
  options.keep_log_file_num = 3;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // There is one writer.
  options.allow_concurrent_memtable_write = false;
  // After a failed write nobody knows what is on disk, so the process ends instead.
  options.max_bgerror_resume_count = 0;
  // Spreads a flush out, so that the log's sync does not queue behind all of it.
  options.bytes_per_sync = megabyte;
  return options;
}

std::vector<rocksdb::ColumnFamilyDescriptor> column_families(const rocksdb_room& room) {
  static const drop_expired filter;
  const auto shared = tables(room);
  const auto memtable = std::min(file_unit(room), within_memory(usual_memtable, room));
  auto expiring = family_options(shared, room, memtable / 4);
  expiring.compaction_filter = &filter;
  expiring.periodic_compaction_seconds = std::chrono::seconds{std::chrono::days{2}}.count();
  auto churning = family_options(shared, room, memtable / 4);
  churning.level0_file_num_compaction_trigger = 2;
  return {{rocksdb::kDefaultColumnFamilyName, family_options(shared, room, memtable)},
          {"churning", churning},
          {"expiring", expiring}};
}

} // namespace reeve
