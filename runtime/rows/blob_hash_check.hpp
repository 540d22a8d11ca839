#pragma once

#include "runtime/base/digest.hpp"
#include "runtime/rows/blob.hpp"

#include <cstdint>
#include <string_view>

namespace reeve {

/// Checks the hashes of blobs that are read in parts, one after another and each from its start.
class blob_hash_check {
public:
  /// Throws `unreadable_row` at the last part of a damaged blob.
  void add(const blob_id& blob, std::uint64_t offset, std::string_view part);

private:
  sha256_stream hash_;
};

} // namespace reeve
