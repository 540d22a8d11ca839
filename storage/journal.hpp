#pragma once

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
  /// null if it is not known to be durable; then no later batch is written.
  using continuation = std::function<void(const write_batch* durable)>;

  /// `failed` is told why, once, before the first continuation hears of a failure.
  journal(store& below, std::function<void(const std::string& why)> failed);
  /// Commits what is left.
  ~journal();

  /// An empty batch writes nothing, but still waits for those before it.
  void submit(shard_id shard, std::uint64_t epoch, write_batch changes, continuation then);

  /// Both see submitted rows, but an erased range only once that is durable.
  peeked_row peek(const std::string& key);
  std::optional<std::string> get(const std::string& key);

  [[nodiscard]] std::size_t pending_bytes() const { return pending_bytes_; }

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

  peeked_row pending(const std::string& key);
  void commit_until_closed();
  void commit(const std::list<entry>& group);
  void forget(const entry& committed);

  store* store_;
  std::function<void(const std::string&)> failed_;
  bool broken_ = false;
  std::array<overlay, shard_count> overlays_;
  std::atomic<std::size_t> pending_bytes_{0};

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::list<entry> queue_;
  bool closing_ = false;
  std::thread committer_;
};

} // namespace reeve
