#include "tests/simulation/disk.hpp"

#include <list>

namespace reeve::simulation {

bool disk::names_swept_blob(std::span<const fenced_batch> batches) const {
  for (const auto& batch : batches)
    for (const auto& [key, change] : batch.changes->rows)
      for (const auto& blob : change.blobs)
        if (!rows.blobs.contains(blob) && !uses.is_used(blob.digest))
          return flaw != defect::no_check_of_blobs;
  return false;
}

bool disk::write(std::span<const fenced_batch> batches) {
  for (const auto& batch : batches)
    if (batch.epoch != epochs.at(batch.shard) && flaw != defect::no_fencing)
      return false;
  for (const auto& batch : batches) {
    for (const auto& [key, change] : batch.changes->rows) {
      require(static_cast<shard_id>(key.front()) == batch.shard, "a batch wrote to another shard");
      uses.add(*this, key, change);
      observer(key, change);
    }
    rows.apply(*batch.changes);
  }
  return true;
}

void faulty_store::perhaps_fail_read() {
  if (play_->strikes("failed read", 20 * disk_->odds_of_fault))
    throw store_failure{"the read failed"};
}

std::optional<std::string> faulty_store::get(const std::string& key) {
  perhaps_fail_read();
  return disk_->rows.get(key);
}

std::vector<row> faulty_store::scan(const scan_request& wanted) {
  perhaps_fail_read();
  return disk_->rows.scan(wanted);
}

peeked_row faulty_store::peek(const std::string& key) {
  if (!disk_->is_remote) {
    if (disk_->odds_of_slow_read != 0 && play_->one_in(disk_->odds_of_slow_read))
      return {};
    return {true, disk_->rows.get(key)};
  }
  const auto shard = static_cast<shard_id>(key.front());
  auto cached = caches_->find(key);
  require(!cached.known || own_epochs_.at(shard) != disk_->epochs.at(shard) ||
              disk_->flaw != defect::none || cached.value == disk_->rows.get(key),
          "the owner of a shard has a stale row in its cache");
  return cached;
}

fetched_rows faulty_store::fetch(const wanted_rows& wanted) {
  perhaps_fail_read();
  if (!disk_->is_remote)
    return disk_->rows.fetch(wanted);
  auto reading = caches_->begin_read(wanted);
  if (reading.unknown.keys.size() > 1)
    play_->note("read of several rows");
  if (wanted.enough_bytes != wanted_rows{}.enough_bytes && play_->strikes("read cut short", 10))
    reading.unknown.enough_bytes = 1;
  auto found = disk_->rows.fetch(reading.unknown);
  // The rows reach the cache only later, as if writes and other owners had overtaken the read.
  if (play_->strikes("overtaken read", 4))
    play_->after(play_->up_to(play_->one_in(2) ? 5ms : 20s),
                 [caches = caches_, reading, found] { caches->end_read(reading, found); });
  else
    caches_->end_read(reading, found);
  found.add(std::move(reading.known));
  return found;
}

void faulty_store::set_sole_writer(shard_id shard, bool is_sole) {
  caches_->of(shard).switch_to(is_sole && disk_->is_remote);
}

shard_epochs faulty_store::take_shards(std::span<const shard_id> shards) {
  for (const auto shard : shards)
    own_epochs_.at(shard) = ++disk_->epochs.at(shard);
  return disk_->epochs;
}

void faulty_store::raise_epochs(std::uint64_t least) {
  for (auto& epoch : disk_->epochs)
    epoch = std::max(epoch, least);
}

void faulty_store::dump(const row_visitor& visit, const blob_visitor& visit_blob) {
  for (const auto& [key, change] : disk_->rows.all())
    visit(key, *change.value, change.expires_at);
  for (const auto& [blob, bytes] : disk_->rows.blobs)
    if (visit_blob && disk_->uses.is_used(blob.digest))
      visit_blob(blob, std::bind_front(&faulty_blobs::read, &blobs_, blob));
}

commit_status faulty_store::commit(std::span<const fenced_batch> batches) {
  caches_->begin_write(batches);
  const auto status = write(batches);
  if (status == commit_status::durable)
    caches_->end_write(batches);
  if (disk_->is_remote && play_->strikes("rows pushed out of the cache", 4))
    caches_->of(batches.front().shard).age();
  return status;
}

commit_status faulty_store::write(std::span<const fenced_batch> batches) {
  const auto odds = disk_->odds_of_fault;
  const bool is_planned = play_->has_faults && ++disk_->commits == disk_->crash.commit;
  if (is_planned ? !disk_->crash.is_synced : play_->strikes("crash before the sync", odds)) {
    die_();
    throw store_failure{"the process is gone"};
  }
  if (play_->strikes("unknown outcome, not written", odds))
    throw store_failure{"the connection broke"};
  if (play_->strikes("unknown outcome, written late", odds)) {
    write_later(batches);
    throw store_failure{"the connection broke"};
  }
  const bool crashes = is_planned || play_->strikes("crash after the sync", odds);
  if (crashes)
    die_();
  if (disk_->flaw == defect::no_sync && play_->strikes("write that is not synced", odds))
    return commit_status::durable;
  if (disk_->names_swept_blob(batches)) {
    play_->note("commit that named a swept blob");
    fail_for_swept_blob();
  }
  if (!disk_->write(batches)) {
    play_->note("fenced commit");
    return commit_status::fenced;
  }
  if (!crashes && play_->strikes("unknown outcome, written", odds))
    throw store_failure{"the connection broke"};
  return commit_status::durable;
}

void faulty_store::write_later(std::span<const fenced_batch> batches) {
  const auto kept = std::make_shared<std::list<write_batch>>();
  std::vector<fenced_batch> copies;
  for (const auto& batch : batches) {
    copies.push_back({batch.shard, batch.epoch, &kept->emplace_back(*batch.changes)});
    // The node has given the batch up, and its pin with it.
    kept->back().pin.reset();
  }
  play_->after(play_->up_to(2s), [shared = disk_, kept, copies] {
    if (!shared->names_swept_blob(copies))
      shared->write(copies);
  });
}

} // namespace reeve::simulation
