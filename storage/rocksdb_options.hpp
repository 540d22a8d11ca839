#pragma once

#include "runtime/rows/row.hpp"

#include <rocksdb/db.h>

#include <limits>

/// How RocksDB is tuned: for bounded memory, and for reads that rarely touch the disk.
namespace reeve {

/// A value of an expiring family begins with this many bytes that say when it may be dropped.
inline constexpr std::size_t expiry_bytes = 8;

/// What the store has to fit in. Buffers and files shrink where either is small.
struct rocksdb_room {
  std::size_t memory = std::numeric_limits<std::size_t>::max();
  std::uint64_t disk = 0; ///< The size of the file system, or zero if that is not known.
};

rocksdb::DBOptions database_options(const rocksdb_room& room = {});
/// One for each `lifetime`, in its order.
std::vector<rocksdb::ColumnFamilyDescriptor> column_families(const rocksdb_room& room = {});

} // namespace reeve
