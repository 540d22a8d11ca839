#pragma once

#include "storage/shard_caches.hpp"
#include "tests/storage/support.hpp"

#include <future>

namespace reeve::test {

/// Makes a store act as one across a network: it has in memory only what its caches hold. It tells
/// the test of each read by key that they cannot serve, and holds such reads on demand.
class remote_store final : public store {
public:
  struct round_trip {
    std::vector<std::string> keys;
    /// A held read has its rows already, and returns them once this is dropped.
    std::unique_ptr<std::promise<void>> hold;
  };

  explicit remote_store(store& below) : below_(&below) {}

  shard_caches caches;
  std::atomic<bool> holds_reads{false};
  inbox<round_trip> round_trips;

  fetched_rows fetch(const wanted_rows& wanted) override {
    auto reading = caches.begin_read(wanted);
    auto found = below_->fetch(reading.unknown);
    if (!reading.unknown.keys.empty()) {
      auto hold = std::make_unique<std::promise<void>>();
      const auto released = hold->get_future();
      if (!holds_reads)
        hold.reset();
      round_trips.put({reading.unknown.keys, std::move(hold)});
      released.wait_for(patience);
    }
    caches.end_read(reading, found);
    found.add(std::move(reading.known));
    return found;
  }

  commit_status commit(std::span<const fenced_batch> batches) override {
    caches.begin_write(batches);
    const auto status = below_->commit(batches);
    if (status == commit_status::durable)
      caches.end_write(batches);
    return status;
  }

  std::optional<std::string> get(const std::string& key) override {
    return fetch({.keys = {key}}).values.at(key);
  }
  std::vector<row> scan(const scan_request& wanted) override { return below_->scan(wanted); }
  peeked_row peek(const std::string& key) override { return caches.find(key); }
  void set_sole_writer(shard_id shard, bool is_sole) override {
    caches.of(shard).switch_to(is_sole);
  }
  shard_epochs take_shards(std::span<const shard_id> shards) override {
    return below_->take_shards(shards);
  }
  void raise_epochs(std::uint64_t least) override { below_->raise_epochs(least); }
  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override {
    below_->dump(visit, visit_blob);
  }
  blob_store& blobs() override { return below_->blobs(); }

private:
  store* below_;
};

} // namespace reeve::test
