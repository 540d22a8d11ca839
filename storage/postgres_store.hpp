#pragma once

#include "runtime/base/result.hpp"
#include "storage/store.hpp"

#include <memory>

namespace reeve {

/// Opens the store in the schema `reeve` of a database, or makes it there. Refuses one that is too
/// new, or whose secrets were sealed under another master key than the one that `key_name` names.
/// No message shows the URL, which may hold a password.
result<std::unique_ptr<store>> open_postgres_store(const std::string& url,
                                                   const std::string& key_name);

} // namespace reeve
