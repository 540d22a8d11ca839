#pragma once

#include "runtime/rows/codec.hpp"
#include "runtime/rows/row.hpp"
#include "storage/blob_news.hpp"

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

/// Says that a row named a blob when it was committed. It may have been erased or rewritten since.
struct blob_use {
  std::string key;
  std::string digest;
  instant expires_at = never;
  std::uint64_t stamp = 0; ///< Changes with each commit of the row that names the blob.
};

/// The blobs of all shards, and their uses. Safe on any thread and on any node, and every method
/// may block. A write throws `no_room` if the disk is full.
///
/// Two rules keep a row from naming a blob that is gone. `store::commit` records its rows' uses in
/// the same write, and fails if a blob is neither stored nor used. `remove` spares a blob that is
/// used. Pins keep such failures away, but no row's safety rests on them or on any clock.
class blob_store {
public:
  virtual ~blob_store() = default;

  /// What this process has done to the store.
  blob_news news;

  /// A pin may outlive the store, and dropping it does not wait for a write.
  [[nodiscard]] virtual blob_pin pin(std::span<const std::string> digests) = 0;
  /// Those that are not stored. The others are synced.
  virtual std::vector<blob_id> lacking(std::span<const blob_id> blobs) = 0;
  virtual std::unique_ptr<blob_draft> draft() = 0;
  /// Appends exactly that part, which must lie within the blob, or throws `unreadable_row`.
  virtual void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
                    std::string& into) = 0;

  /// The next stored blobs in the order of their digests.
  virtual std::vector<blob_id> list(const std::string& after, std::size_t most) = 0;
  /// The uses by rows in the range, which may span shards, in the order of their keys. It stops
  /// at the end of the row with which it has `enough`.
  virtual std::vector<blob_use> uses_in(const key_range& rows, std::size_t enough) = 0;
  virtual std::vector<blob_use> uses_of(std::span<const std::string> digests,
                                        std::size_t most_of_each) = 0;
  /// Drops those of the uses that still have their stamp.
  virtual void forget(std::span<const blob_use> uses) = 0;
  /// Removes the blobs, but for those that are used or pinned, or that a dump may still read.
  /// Returns the ones that it spared.
  virtual std::vector<std::string> remove(std::span<const std::string> digests) = 0;
};

class unreadable_blob : public unreadable_row {
public:
  using unreadable_row::unreadable_row;
};

/// Throws `unreadable_blob`. `problem` ends the sentence, as "is missing" does.
[[noreturn]] void fail_to_read(const blob_id& blob, std::string_view problem);
/// Throws `no_room`.
[[noreturn]] void fail_for_lack_of_room();
/// Throws `store_failure`.
[[noreturn]] void fail_for_swept_blob();

} // namespace reeve
