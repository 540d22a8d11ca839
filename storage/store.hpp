#pragma once

#include "runtime/rows/row.hpp"
#include "runtime/rows/row_visitor.hpp"
#include "runtime/rows/store_version.hpp"

#include <array>
#include <span>
#include <stdexcept>

namespace reeve {

class blob_store;

/// Returns the message with which a store of a newer format version is refused.
std::string too_new(std::uint64_t version);

/// A read failed, or a write's outcome is unknown.
class store_failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The store had no room for a write.
class disk_full : public store_failure {
public:
  using store_failure::store_failure;
};

/// A batch, and the epoch under which its shard was held when the batch was decided.
struct fenced_batch {
  shard_id shard = 0;
  std::uint64_t epoch = 0;
  const write_batch* changes = nullptr;
  /// Its rows come from another store, so they are taken even if a blob that they name is lost.
  bool is_import = false;
};

enum class commit_status {
  durable, ///< Every batch is synced to disk.
  fenced,  ///< Nothing was written: one of the shards has a newer owner.
};

using shard_epochs = std::array<std::uint64_t, shard_count>;

/// Ordered keys that outlive a crash. Reads are safe on any thread and see only what is durable.
/// Writes come from one thread at a time. All but `peek` may block, and throw `store_failure`.
/// A row that was just read is likely to be known to `peek`, until memory is needed for others.
class store : public row_source {
public:
  /// Raises the epoch of each of `shards`, so that batches under the old ones are refused.
  /// The result holds the epochs of all shards.
  virtual shard_epochs take_shards(std::span<const shard_id> shards) = 0;
  /// Call this when importing rows from another store, so that no later epoch equals one that those
  /// rows contain.
  virtual void raise_epochs(std::uint64_t least) = 0;

  /// The longest key allowed, in bytes. A longer key would fail the whole commit.
  [[nodiscard]] virtual std::size_t longest_key() const { return std::string{}.max_size(); }

  /// While nobody else writes a shard, its rows may be kept in memory.
  virtual void set_sole_writer(shard_id /*shard*/, bool /*is_sole*/) {}

  /// Visits the rows of all shards as they stood at one moment, in the order of their keys within
  /// each `lifetime`, and then the blobs that they use, unless `visit_blob` is empty. Safe on any
  /// thread.
  virtual void dump(const row_visitor& visit, const blob_visitor& visit_blob) = 0;

  virtual blob_store& blobs() = 0;
  /// Stores and syncs those of the blobs that it lacks. Safe on any thread. Throws `no_room`
  /// if the disk is full.
  [[nodiscard]] blob_pin write_blobs(const new_blobs& made);
  /// The same for a batch. It also pins the blobs whose names the batch has copied from other rows,
  /// and throws `unreadable_row` if one has been swept since.
  void write_blobs(const new_blobs& made, write_batch& naming);
  /// A read of a whole blob checks its hash.
  void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) final;

  /// Applies the batches in order, as one atomic and synced write. Throws `store_failure` if a
  /// row names a blob that has been swept.
  [[nodiscard]] virtual commit_status commit(std::span<const fenced_batch> batches) = 0;
};

} // namespace reeve
