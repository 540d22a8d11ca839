#pragma once

#include "runtime/base/result.hpp"
#include "storage/store.hpp"

#include <limits>
#include <memory>

namespace reeve {

/// Opens the store in the schema `reeve` of a database, or makes it there. Refuses one that is too
/// new, or whose secrets were sealed under another master key than the one that `key_name` names.
/// No message shows the URL, which may hold a password. Its cache of rows stays within `memory`.
result<std::unique_ptr<store>>
open_postgres_store(const std::string& url, const std::string& key_name,
                    std::size_t memory = std::numeric_limits<std::size_t>::max());

} // namespace reeve
