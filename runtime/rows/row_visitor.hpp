#pragma once

#include "runtime/base/time.hpp"
#include "runtime/rows/blob.hpp"

#include <functional>

namespace reeve {

/// `expires_at` is `never` outside the expiring families.
using row_visitor =
    std::function<void(std::string_view key, std::string_view value, instant expires_at)>;

/// Appends a part of one blob. Throws `unreadable_row`.
using blob_reader =
    std::function<void(std::uint64_t offset, std::size_t length, std::string& into)>;
/// `read` is good only during the call.
using blob_visitor = std::function<void(const blob_id& blob, const blob_reader& read)>;

} // namespace reeve
