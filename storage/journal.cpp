#include "storage/journal.hpp"

#include <pthread.h>

#include "runtime/records/keys.hpp"
#include "storage/blob_store.hpp"
#include <algorithm>
#include <utility>

namespace reeve {
namespace {

/// Outbox messages leave once their commit is durable, so their receivers' batches arrive just
/// after the next commit would begin, and would wait for all of it. On a busy, slow store it is
/// quicker to begin that commit a little later.
duration pause_for_replies(const std::vector<fenced_batch>& committed, duration took) {
  constexpr duration slow_commit = std::chrono::milliseconds{3};
  constexpr duration longest_pause = std::chrono::milliseconds{3};
  constexpr std::size_t busy_batches = 8;
  const auto sends_messages = [](const fenced_batch& batch) {
    return std::ranges::any_of(batch.changes->rows, [](const auto& row) {
      return row.second.value && keys::family_of(row.first) == keys::family::outbox;
    });
  };
  return took >= slow_commit && committed.size() >= busy_batches &&
                 std::ranges::any_of(committed, sends_messages)
             ? std::min(took / 3, longest_pause)
             : duration{};
}

} // namespace

journal::journal(store& below, failure_listener failed, stepped_by stepper)
    : store_(&below), failed_(std::move(failed)) {
  if (stepper == stepped_by::own_thread)
    committer_ = std::thread{[this] { commit_until_closed(); }};
}

void journal::close() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  has_work_.notify_one();
  if (committer_.joinable())
    committer_.join();
}

void journal::abandon(shard_id shard, std::uint64_t epoch) {
  const std::lock_guard lock{mutex_};
  auto& first_live = first_live_epochs_.at(shard);
  first_live = std::max(first_live.load(), epoch + 1);
}

bool journal::is_abandoned(shard_id shard, std::uint64_t epoch) const {
  return epoch < first_live_epochs_.at(shard);
}

void journal::submit(shard_id shard, std::uint64_t epoch, write_batch changes, continuation then) {
  std::list<entry> one;
  auto& added = one.emplace_back(entry{shard, epoch, std::move(changes), std::move(then)});
  auto& [mutex, rows] = overlays_.at(shard);
  {
    // The lock is held until the batch is queued, so that any batch based on its rows queues behind
    // it.
    const std::lock_guard visible{mutex};
    for (const auto& [key, change] : added.changes.rows) {
      added.bytes += key.size() + (change.value ? change.value->size() : 0);
      // The map's key must point into the newer entry too, because the older one is freed first.
      rows.erase(key);
      rows.emplace(key, &change);
    }
    pending_bytes_ += added.bytes;
    const std::lock_guard lock{mutex_};
    queue_.splice(queue_.end(), one);
  }
  has_work_.notify_one();
}

peeked_row journal::pending(const std::string& key) {
  auto& [mutex, rows] = overlays_.at(static_cast<shard_id>(key.front()));
  const std::lock_guard lock{mutex};
  const auto found = rows.find(key);
  return found == rows.end() ? peeked_row{} : peeked_row{true, found->second->value};
}

peeked_row journal::peek(const std::string& key) {
  auto found = pending(key);
  return found.known ? std::move(found) : store_->peek(key);
}

fetched_rows journal::fetch(wanted_rows wanted) {
  fetched_rows found;
  std::erase_if(wanted.keys, [&](const std::string& key) {
    auto latest = pending(key);
    if (latest.known)
      found.values.emplace(key, std::move(latest.value));
    return latest.known;
  });
  if (!wanted.empty())
    found.add(store_->fetch(wanted));
  return found;
}

void journal::commit_until_closed() {
  pthread_setname_np(pthread_self(), "reeve-commit");
  while (true) {
    while (step())
      if (group_.empty())
        std::this_thread::sleep_for(std::exchange(pause_after_group_, {}));
    std::unique_lock lock{mutex_};
    has_work_.wait(lock, [this] { return closing_ || !queue_.empty(); });
    if (queue_.empty())
      return;
  }
}

bool journal::step() {
  if (group_.empty()) {
    const std::lock_guard lock{mutex_};
    group_.swap(queue_);
    is_group_written_ = false;
    if (!group_.empty())
      progress_.begin_work();
    return !group_.empty();
  }
  if (!std::exchange(is_group_written_, true)) {
    commit(group_);
    return true;
  }
  const auto& done = group_.front();
  forget(done);
  done.then(is_abandoned(done.shard, done.epoch) ? nullptr : &done.changes);
  group_.pop_front();
  if (group_.empty())
    progress_.end_work();
  return true;
}

void journal::commit(const std::list<entry>& group) {
  std::vector<fenced_batch> batches;
  std::size_t bytes = 0;
  for (const auto& one : group)
    if (!one.changes.empty() && !is_abandoned(one.shard, one.epoch)) {
      batches.push_back({one.shard, one.epoch, &one.changes});
      bytes += one.bytes;
    }
  if (batches.empty())
    return;
  try {
    const auto began = std::chrono::steady_clock::now();
    if (store_->commit(batches) == commit_status::fenced)
      throw store_failure{"another server has taken over this one's shards"};
    const auto took =
        std::chrono::duration_cast<duration>(std::chrono::steady_clock::now() - began);
    store_->blobs().news.note_commit(batches);
    pause_after_group_ = pause_for_replies(batches, took);
    totals_.microseconds += took.count();
    totals_.bytes += bytes;
    totals_.batches += batches.size();
    ++totals_.commits;
  } catch (const store_failure& failure) {
    if (dynamic_cast<const disk_full*>(&failure) != nullptr)
      ++totals_.failures_for_room;
    // Later batches of these shards were decided on top of the failed ones.
    for (const auto& [shard, epoch, changes, is_import] : batches)
      if (!is_abandoned(shard, epoch)) {
        abandon(shard, epoch);
        failed_(shard, epoch, failure.what());
      }
  }
}

void journal::forget(const entry& committed) {
  auto& [mutex, rows] = overlays_.at(committed.shard);
  const std::lock_guard lock{mutex};
  for (const auto& [key, change] : committed.changes.rows)
    if (const auto found = rows.find(key); found != rows.end() && found->second == &change)
      rows.erase(found);
  pending_bytes_ -= committed.bytes;
}

} // namespace reeve
