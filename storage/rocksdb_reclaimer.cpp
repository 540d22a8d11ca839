#include "storage/rocksdb_reclaimer.hpp"

#include <rocksdb/convenience.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace reeve {
namespace {

constexpr std::chrono::seconds pause_after_failure{5};

/// Most erased rows are timers and other churning ones, which ordinary compactions soon drop.
bool erases_kept_rows(const write_batch& changes) {
  return !changes.erased_ranges.empty() || std::ranges::any_of(changes.rows, [](const auto& row) {
    return !row.second.value && lifetime_of(row.first) == lifetime::kept;
  });
}

} // namespace

rocksdb_reclaimer::rocksdb_reclaimer(rocksdb::DB& db,
                                     std::vector<rocksdb::ColumnFamilyHandle*> families,
                                     rocksdb_space& space)
    : db_(&db), families_(std::move(families)), space_(&space), is_tight_(space.is_tight()),
      thread_([this](const std::stop_token& stop) { work_until(stop); }) {}

rocksdb_reclaimer::~rocksdb_reclaimer() {
  thread_.request_stop();
  db_->DisableManualCompaction();
}

void rocksdb_reclaimer::note(std::span<const fenced_batch> committed) {
  const std::lock_guard lock{mutex_};
  is_tight_ = space_->is_tight();
  for (const auto& [shard, epoch, changes, is_import] : committed) {
    if (changes->reclaim_space)
      deleted_.insert(deleted_.end(), changes->erased_ranges.begin(), changes->erased_ranges.end());
    if (!untidy_shards_.test(shard) && erases_kept_rows(*changes))
      untidy_shards_.set(shard);
  }
  if (!deleted_.empty() || should_tidy())
    has_work_.notify_one();
}

void rocksdb_reclaimer::work_until(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (has_work_.wait(lock, stop, [this] { return !deleted_.empty() || should_tidy(); }) &&
         !stop.stop_requested()) {
    const bool is_tidying = deleted_.empty();
    auto ranges = is_tidying ? take_untidy_shard() : std::exchange(deleted_, {});
    lock.unlock();
    const auto began = clock::now();
    if (!is_tidying && space_->is_tight())
      drop_whole_files(ranges);
    const auto left = reclaim(std::move(ranges));
    // Tidying rewrites live rows too, so it leaves most of the disk's time to other work.
    const auto pause = !left.empty() ? pause_after_failure
                       : is_tidying  ? 3 * (clock::now() - began)
                                     : clock::duration{};
    lock.lock();
    for (const auto& range : left)
      untidy_shards_.set(static_cast<shard_id>(range.first.front()));
    has_work_.wait_for(lock, stop, pause, [this] { return !deleted_.empty(); });
  }
}

std::vector<key_range> rocksdb_reclaimer::take_untidy_shard() {
  while (!untidy_shards_.test(next_shard_))
    next_shard_ = (next_shard_ + 1) % shard_count;
  const auto shard = std::exchange(next_shard_, (next_shard_ + 1) % shard_count);
  untidy_shards_.reset(shard);
  std::vector<key_range> ranges;
  const auto first_key = [shard](std::size_t family) {
    return std::string{static_cast<char>(shard), static_cast<char>(family << 6U)};
  };
  ranges.reserve(families_.size());
  for (std::size_t family = 0; family < families_.size(); ++family)
    ranges.push_back({first_key(family), first_key(family + 1)});
  return ranges;
}

std::vector<key_range> rocksdb_reclaimer::reclaim(std::vector<key_range> ranges) {
  space_->set_reclaiming(true);
  // A log file goes only once every family in it is flushed.
  rocksdb::FlushOptions at_once;
  at_once.allow_write_stall = true; // Otherwise it waits for compactions, which may lack room.
  db_->Flush(at_once, families_).PermitUncheckedError();
  std::erase_if(ranges, [this](const key_range& range) {
    return compact(range, true) || compact(range, false);
  });
  space_->set_reclaiming(false);
  return ranges;
}

/// This needs no room, unlike a compaction.
void rocksdb_reclaimer::drop_whole_files(const std::vector<key_range>& deleted) {
  // It would take the rows from under a backup that began before the deletion.
  if (std::uint64_t snapshots = 0;
      !db_->GetIntProperty(rocksdb::DB::Properties::kNumSnapshots, &snapshots) || snapshots > 0)
    return;
  if (!db_->PauseBackgroundWork().ok())
    return;
  for (const auto& range : erase_again(deleted)) {
    const rocksdb::Slice first = range.first;
    const rocksdb::Slice end = range.end;
    rocksdb::DeleteFilesInRange(db_, family_of(range), &first, &end, false).PermitUncheckedError();
  }
  db_->ContinueBackgroundWork().PermitUncheckedError();
}

/// A file that is dropped may hold the marker that hides a range's rows in another file. So each
/// range gets a new marker, which stays in memory while flushes are paused.
std::vector<key_range> rocksdb_reclaimer::erase_again(std::vector<key_range> ranges) {
  // Neither this nor a commit in progress may wait long for a flush that is paused.
  const std::unique_lock no_commit{writing_, std::chrono::seconds{1}};
  if (!no_commit)
    return {};
  rocksdb::WriteOptions synced;
  synced.sync = true;
  synced.no_slowdown = true;
  rocksdb::WriteBatch markers;
  std::erase_if(ranges, [&](const key_range& range) {
    return !is_empty(range) || !markers.DeleteRange(family_of(range), range.first, range.end).ok();
  });
  if (!db_->Write(synced, &markers).ok())
    return {};
  return ranges;
}

bool rocksdb_reclaimer::is_empty(const key_range& range) const {
  const rocksdb::Slice end = range.end;
  rocksdb::ReadOptions bounded;
  bounded.iterate_upper_bound = &end;
  const std::unique_ptr<rocksdb::Iterator> at{db_->NewIterator(bounded, family_of(range))};
  at->Seek(range.first);
  return !at->Valid() && at->status().ok();
}

/// Large values lie in files of their own. Moving the live ones out takes room, but only that frees
/// a file that also holds erased ones.
bool rocksdb_reclaimer::compact(const key_range& range, bool moves_large_values) {
  rocksdb::CompactRangeOptions thorough;
  thorough.exclusive_manual_compaction = false;
  thorough.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  thorough.blob_garbage_collection_policy = moves_large_values
                                                ? rocksdb::BlobGarbageCollectionPolicy::kForce
                                                : rocksdb::BlobGarbageCollectionPolicy::kDisable;
  thorough.blob_garbage_collection_age_cutoff = 1;
  const rocksdb::Slice first = range.first;
  const rocksdb::Slice end = range.end;
  return db_->CompactRange(thorough, family_of(range), &first, &end).ok();
}

} // namespace reeve
