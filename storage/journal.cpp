#include "storage/journal.hpp"

#include <pthread.h>

namespace reeve {

journal::journal(store& below, std::function<void(const std::string&)> failed)
    : store_(&below), failed_(std::move(failed)), committer_([this] { commit_until_closed(); }) {}

journal::~journal() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  has_work_.notify_one();
  committer_.join();
}

void journal::submit(shard_id shard, std::uint64_t epoch, write_batch changes, continuation then) {
  std::list<entry> one;
  auto& added = one.emplace_back(entry{shard, epoch, std::move(changes), std::move(then)});
  auto& [mutex, rows] = overlays_.at(shard);
  {
    // Held until the batch is queued, so that whoever sees its rows queues behind it.
    const std::lock_guard visible{mutex};
    for (const auto& [key, change] : added.changes.rows) {
      added.bytes += key.size() + (change.value ? change.value->size() : 0);
      // The map's key must point into the newer entry too, as the older one goes first.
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

std::optional<std::string> journal::get(const std::string& key) {
  auto found = pending(key);
  return found.known ? std::move(found.value) : store_->get(key);
}

void journal::commit_until_closed() {
  pthread_setname_np(pthread_self(), "reeve-commit");
  while (true) {
    std::list<entry> group;
    {
      std::unique_lock lock{mutex_};
      has_work_.wait(lock, [this] { return closing_ || !queue_.empty(); });
      if (queue_.empty())
        return;
      group.swap(queue_);
    }
    commit(group);
    for (const auto& done : group) {
      forget(done);
      done.then(broken_ ? nullptr : &done.changes);
    }
  }
}

void journal::commit(const std::list<entry>& group) {
  std::vector<fenced_batch> batches;
  for (const auto& one : group)
    if (!one.changes.empty())
      batches.push_back({one.shard, one.epoch, &one.changes});
  if (broken_ || batches.empty())
    return;
  try {
    if (store_->commit(batches) == commit_status::fenced)
      throw store_failure{"another server has taken over this one's shards"};
  } catch (const store_failure& failure) {
    // Later batches were decided on top of these.
    broken_ = true;
    failed_(failure.what());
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
