#pragma once

#include "storage/rocksdb_store.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>

namespace reeve::test {

/// Only a test that is failing waits this long.
inline constexpr std::chrono::seconds patience{20};

/// Carries values from other threads to the test.
template <class T>
class inbox {
public:
  void put(T value) {
    const std::lock_guard lock{mutex_};
    values_.push_back(std::move(value));
    filled_.notify_all();
  }

  T take() {
    std::unique_lock lock{mutex_};
    if (!filled_.wait_for(lock, patience, [this] { return !values_.empty(); }))
      throw std::runtime_error{"nothing came"};
    auto first = std::move(values_.front());
    values_.pop_front();
    return first;
  }

  [[nodiscard]] bool empty() const {
    const std::lock_guard lock{mutex_};
    return values_.empty();
  }

private:
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<T> values_;
};

/// A RocksDB store's folder, which goes when this does.
class rocksdb_site {
public:
  rocksdb_site() {
    if (::mkdtemp(folder_.data()) == nullptr)
      throw std::runtime_error{"cannot make " + folder_};
  }
  rocksdb_site(const rocksdb_site&) = delete;
  rocksdb_site& operator=(const rocksdb_site&) = delete;
  ~rocksdb_site() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  result<std::unique_ptr<store>> open(const std::string& key_name) const {
    return open_rocksdb_store(folder_, key_name);
  }

private:
  std::string folder_ = std::filesystem::temp_directory_path() / "reeve-store-XXXXXX";
};

std::unique_ptr<store> must_open(const auto& site) {
  auto opened = site.open("key");
  if (!opened)
    throw std::runtime_error{opened.error().message};
  return *std::move(opened);
}

/// Passes everything on to a real store, but holds or fails commits on demand.
class steered_store final : public store {
public:
  explicit steered_store(store& below) : below_(&below) {}

  std::atomic<bool> fails_once{false};
  std::atomic<bool> peeks_miss{false};
  std::atomic<std::size_t> key_limit{1000};

  /// Commits wait from now until `release`.
  void hold() { set_held(true); }
  void release() { set_held(false); }
  void await_held_commit() { arrivals_.take(); }

  /// How many batches each commit was given.
  [[nodiscard]] std::vector<std::size_t> groups() const {
    const std::lock_guard lock{mutex_};
    return groups_;
  }

  std::optional<std::string> get(const std::string& key) override { return below_->get(key); }
  std::vector<row> scan(const scan_request& wanted) override { return below_->scan(wanted); }
  peeked_row peek(const std::string& key) override {
    return peeks_miss ? peeked_row{} : below_->peek(key);
  }
  shard_epochs take_shards(std::span<const shard_id> shards) override {
    return below_->take_shards(shards);
  }
  [[nodiscard]] std::size_t longest_key() const override { return key_limit; }
  void raise_epochs(std::uint64_t least) override { below_->raise_epochs(least); }
  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override {
    below_->dump(visit, visit_blob);
  }
  blob_store& blobs() override { return below_->blobs(); }

  commit_status commit(std::span<const fenced_batch> batches) override {
    {
      std::unique_lock lock{mutex_};
      groups_.push_back(batches.size());
      if (held_)
        arrivals_.put(true);
      released_.wait(lock, [this] { return !held_; });
    }
    if (fails_once.exchange(false))
      throw store_failure{"the disk is full"};
    return below_->commit(batches);
  }

private:
  void set_held(bool held) {
    const std::lock_guard lock{mutex_};
    held_ = held;
    released_.notify_all();
  }

  store* below_;
  mutable std::mutex mutex_;
  std::condition_variable released_;
  bool held_ = false;
  inbox<bool> arrivals_;
  std::vector<std::size_t> groups_;
};

inline std::string key_in(lifetime kind, std::string_view rest, shard_id shard = 0) {
  const auto family = static_cast<unsigned>(kind) << 6U | 1U;
  return std::string{static_cast<char>(shard), static_cast<char>(family)}.append(rest);
}

inline std::string kept(std::string_view rest, shard_id shard = 0) {
  return key_in(lifetime::kept, rest, shard);
}

inline write_batch putting(const std::string& key, std::optional<std::string> value) {
  return {.rows = {{key, {.value = std::move(value)}}}};
}

inline std::uint64_t take_shard(store& rows, shard_id shard) {
  return rows.take_shards(std::array{shard}).at(shard);
}

} // namespace reeve::test
