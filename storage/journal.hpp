#pragma once

#include "storage/progress_watch.hpp"
#include "storage/store.hpp"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace reeve {

/// Pipelined group commit. Batches that arrive while one synced write is under way share the next,
/// and reads through the journal see them at once. Safe on any thread.
class journal {
public:
  /// Runs on the journal's thread, in the order of submission, and must not block. The batch is
  /// null if it is not known to be durable; then no later batch of that shard lease is written.
  using continuation = std::function<void(const write_batch* durable)>;
  using failure_listener =
      std::function<void(shard_id shard, std::uint64_t epoch, const std::string& why)>;

  struct counts {
    std::atomic<std::uint64_t> commits{0};
    std::atomic<std::uint64_t> batches{0};
    std::atomic<std::uint64_t> bytes{0};
    std::atomic<std::int64_t> microseconds{0};
    std::atomic<std::uint64_t> failures_for_room{0};
  };

  enum class stepped_by : std::uint8_t { own_thread, caller };

  /// `failed` is called once for each shard lease in a failed commit, before its continuations.
  journal(store& below, failure_listener failed, stepped_by stepper = stepped_by::own_thread);
  ~journal() { close(); }

  /// Takes the waiting batches as a group, or writes the group, or reports on one of its batches.
  /// False if there was nothing to do. Only for a journal that is stepped by its caller.
  bool step();
  /// Stops the journal. If it has its own thread, that commits what is left. Batches that are
  /// submitted afterwards are dropped.
  void close();
  /// Fails every batch of the shard, up to that epoch, that has not yet been reported as durable.
  void abandon(shard_id shard, std::uint64_t epoch);

  /// An empty batch writes nothing, but still waits for those before it.
  void submit(shard_id shard, std::uint64_t epoch, write_batch changes, continuation then);

  /// Both reads see submitted rows, but they see a range as erased only once that is durable.
  peeked_row peek(const std::string& key);
  /// Its scans see only what is durable.
  fetched_rows fetch(wanted_rows wanted);

  [[nodiscard]] std::size_t pending_bytes() const { return pending_bytes_; }
  [[nodiscard]] const progress_watch& progress() const { return progress_; }
  [[nodiscard]] const counts& totals() const { return totals_; }

private:
  struct entry {
    shard_id shard = 0;
    std::uint64_t epoch = 0;
    write_batch changes;
    continuation then;
    std::size_t bytes = 0;
  };

  /// The latest pending change to each row of one shard. It points into the entries.
  struct overlay {
    std::mutex mutex;
    std::unordered_map<std::string_view, const row_change*> rows;
  };

  [[nodiscard]] bool is_abandoned(shard_id shard, std::uint64_t epoch) const;
  peeked_row pending(const std::string& key);
  void commit_until_closed();
  void commit(const std::list<entry>& group);
  void forget(const entry& committed);

  store* store_;
  failure_listener failed_;
  /// For each shard, the first epoch that may still write.
  std::array<std::atomic<std::uint64_t>, shard_count> first_live_epochs_{};
  counts totals_;
  progress_watch progress_; ///< Of the groups.
  std::array<overlay, shard_count> overlays_;
  std::atomic<std::size_t> pending_bytes_{0};

  /// The batches that have been taken from the queue and not yet reported on.
  std::list<entry> group_;
  bool is_group_written_ = false;
  duration pause_after_group_{};

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::list<entry> queue_;
  bool closing_ = false;
  std::thread committer_;
};

} // namespace reeve
