#pragma once

#include "runtime/rows/row.hpp"

#include <rocksdb/db.h>

/// How RocksDB is tuned: for bounded memory, and for reads that rarely touch the disk.
namespace reeve {

/// A value of an expiring family begins with this many bytes that say when it may be dropped.
inline constexpr std::size_t expiry_bytes = 8;

rocksdb::DBOptions database_options();
/// One for each `lifetime`, in its order.
std::vector<rocksdb::ColumnFamilyDescriptor> column_families();

} // namespace reeve
