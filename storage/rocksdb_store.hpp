#pragma once

#include "runtime/base/result.hpp"
#include "storage/store.hpp"

#include <filesystem>
#include <limits>
#include <memory>

namespace reeve {

/// Opens the store in `folder`, or makes it. Refuses one that is damaged or too new, or whose
/// secrets were sealed under another master key than the one that `key_name` names. Its caches and
/// write buffers stay within `memory`.
result<std::unique_ptr<store>>
open_rocksdb_store(const std::filesystem::path& folder, const std::string& key_name,
                   std::size_t memory = std::numeric_limits<std::size_t>::max());
/// The same for a store that is there, but no file changes, and every write fails.
result<std::unique_ptr<store>> read_rocksdb_store(const std::filesystem::path& folder,
                                                  const std::string& key_name);

} // namespace reeve
