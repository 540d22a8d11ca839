#pragma once

#include "runtime/backup/archive.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/rows/row_visitor.hpp"

#include <cstdint>
#include <string_view>

namespace reeve::archive {

/// Passes each blob on, a piece at a time. One that is missing or damaged does not stop the rest
/// of the backup: a `left_out` follows whatever could be read.
blob_visitor blob_packer(sink take);

/// Tells whether the pieces of a blob add up to its name.
class arriving_blob {
public:
  explicit arriving_blob(blob_id name) : name_(std::move(name)) {}

  [[nodiscard]] const blob_id& name() const { return name_; }
  /// True for the piece that makes it whole and sound.
  bool add(std::string_view bytes);

private:
  blob_id name_;
  std::uint64_t size_ = 0;
  sha256_stream hash_;
};

} // namespace reeve::archive
