#pragma once

#include "runtime/base/result.hpp"

#include <filesystem>
#include <optional>

namespace reeve {

/// Why RocksDB must not open the store in `folder`; nothing if it may. Changes no file.
///
/// RocksDB stops reading a log at the first record that it cannot read, and then deletes the log.
/// That is right for a write that a crash cut short, which nobody was told had happened. For any
/// other record it loses acknowledged work, and no recovery mode of RocksDB tells the two apart.
std::optional<fault> find_log_damage(const std::filesystem::path& folder);

} // namespace reeve
