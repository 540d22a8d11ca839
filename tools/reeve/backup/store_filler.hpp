#pragma once

#include "actors/sandbox/unpacking.hpp"
#include "runtime/backup/blob_entries.hpp"
#include "runtime/backup/filling.hpp"
#include "storage/blob_store.hpp"
#include "storage/store.hpp"

namespace reeve {

/// Fills an empty store and its folder of files. Until `finish` has returned, no server accepts the
/// store, and another filler may start over. Every method throws on failure.
class store_filler {
public:
  enum class source { backup, stopped_store };

  /// If `files` is empty, the filler accepts only rows and blobs.
  store_filler(store& target, const std::filesystem::path& files, source origin);

  void take(archive::entry&& next);
  /// Returns once everything received so far is on the disk.
  void flush();
  void finish();

  [[nodiscard]] std::uint64_t unfinished_runs() const { return unfinished_runs_; }

private:
  void clear_earlier_try();
  void take_row(archive::stored_row row);
  void take_piece(const archive::blob_piece& next);
  void take_all_shards();
  void commit();

  store& target_;
  source origin_;
  filling_record mark_;
  std::optional<file_unpacker> files_;
  std::optional<archive::arriving_blob> blob_;
  std::unique_ptr<blob_draft> draft_; ///< Of `blob_`.
  shard_epochs epochs_{};
  std::map<shard_id, write_batch> pending_;
  std::size_t pending_bytes_ = 0;
  std::uint64_t latest_epoch_ = 0;
  std::uint64_t unfinished_runs_ = 0;
};

} // namespace reeve
