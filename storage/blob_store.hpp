#pragma once

#include "runtime/rows/blob.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// A blob that is being written. Its name is needed only at the end, so its bytes can be streamed.
/// Nothing stays of one that is dropped before `keep`, or of one that a crash cuts off.
class blob_draft {
public:
  virtual ~blob_draft() = default;
  virtual void append(std::string_view bytes) = 0;
  /// Syncs it under its name, for which the caller vouches.
  virtual void keep(const blob_id& name) = 0;
};

/// The blobs of all shards. Safe on any thread, and every method may block. A write throws
/// `no_room` if the disk is full.
class blob_store {
public:
  virtual ~blob_store() = default;

  /// Those that are not stored. The others are synced.
  virtual std::vector<blob_id> lacking(std::span<const blob_id> blobs) = 0;
  virtual std::unique_ptr<blob_draft> draft() = 0;
  /// Appends exactly that part, which must lie within the blob, or throws `unreadable_row`.
  virtual void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
                    std::string& into) = 0;
};

/// Throws `unreadable_row`. `problem` ends the sentence, as "is missing" does.
[[noreturn]] void fail_to_read(const blob_id& blob, std::string_view problem);
/// Throws `no_room`.
[[noreturn]] void fail_for_lack_of_room();

} // namespace reeve
