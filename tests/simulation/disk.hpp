#pragma once

#include "storage/shard_caches.hpp"
#include "storage/store.hpp"
#include "tests/simulation/blobs.hpp"
#include "tests/simulation/stage.hpp"
#include "tests/support/memory_rows.hpp"

namespace reeve::simulation {

/// A store that breaks its own contract, which the checks must detect.
enum class defect : std::uint8_t { none, no_sync, no_fencing, no_check_of_blobs };

/// Kills whichever node makes that commit, counted from one, before or after it is synced.
struct planned_crash {
  std::uint64_t commit = 0;
  bool is_synced = false;
};

/// What all nodes share and no crash touches. Only synced writes are in it.
struct disk {
  test::memory_rows rows;
  blob_uses uses;
  shard_epochs epochs{};
  std::uint64_t commits = 0;
  /// Told of each row before it is written.
  std::function<void(const std::string& key, const row_change& change)> observer;

  defect flaw = defect::none;
  planned_crash crash;
  /// For each commit or read, of each of its faults.
  std::size_t odds_of_fault = 0;
  /// For each row, that it is not in memory.
  std::size_t odds_of_slow_read = 0;
  bool pins_may_lapse = true; ///< That can fail a commit, which cuts calls off as a crash does.
  /// As on PostgreSQL, a process has in memory only what it has read or written in its own shards.
  bool is_remote = false;
  /// If it is set, a value of that size goes to a blob, and the nodes sweep.
  std::optional<std::size_t> least_blob_bytes;

  [[nodiscard]] bool names_swept_blob(std::span<const fenced_batch> batches) const;
  /// False if one of the shards has a newer owner.
  bool write(std::span<const fenced_batch> batches);
};

/// One process's way to the disk.
class faulty_store final : public store {
public:
  /// `die` must see to it that the process does nothing after the commit that calls it.
  faulty_store(stage& play, disk& shared, std::function<void()> die)
      : play_(&play), disk_(&shared), die_(std::move(die)) {}

  std::optional<std::string> get(const std::string& key) override;
  std::vector<row> scan(const scan_request& wanted) override;
  peeked_row peek(const std::string& key) override;
  fetched_rows fetch(const wanted_rows& wanted) override;
  void set_sole_writer(shard_id shard, bool is_sole) override;
  shard_epochs take_shards(std::span<const shard_id> shards) override;
  void raise_epochs(std::uint64_t least) override;
  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override;
  blob_store& blobs() override { return blobs_; }
  commit_status commit(std::span<const fenced_batch> batches) override;

private:
  void perhaps_fail_read();
  commit_status write(std::span<const fenced_batch> batches);
  void write_later(std::span<const fenced_batch> batches);

  stage* play_;
  disk* disk_;
  std::function<void()> die_;
  std::shared_ptr<shard_caches> caches_ = std::make_shared<shard_caches>();
  faulty_blobs blobs_{*play_, *disk_};
  shard_epochs own_epochs_{};
};

} // namespace reeve::simulation
