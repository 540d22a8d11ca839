#include "storage/rocksdb_blobs.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/rows/named_blobs.hpp"

#include <boost/algorithm/hex.hpp>
#include <rocksdb/write_batch.h>

namespace reeve {
namespace {

/// Each use is stored under both of these, which begin with a shard number that no shard has.
constexpr std::string_view by_row = "\xff\x02";
constexpr std::string_view by_blob = "\xff\x03";

struct use_record {
  std::uint64_t stamp = 0;
  instant expires_at = never;
  std::uint64_t size = 0;

  static auto fields(auto& self) { return std::tie(self.stamp, self.expires_at, self.size); }
};

/// In hexadecimal and followed by a space, keys keep their order whatever comes after them.
std::string prefix_of_row(std::string_view key) {
  return std::string{by_row} + to_hex(key) + ' ';
}

std::string prefix_of_blob(const std::string& digest) {
  return std::string{by_blob} + digest;
}

blob_use to_use(std::string key, std::string_view digest, std::string_view value) {
  const auto record = decode<use_record>(value);
  return {std::move(key), std::string{digest}, record.expires_at, record.stamp};
}

void expect_ok(const rocksdb::Status& status) {
  if (!status.ok())
    throw store_failure{status.ToString()};
}

/// Calls `visit` with each key, less its first two bytes, and its value, until that returns false.
void walk(rocksdb::DB& db, const key_range& range, const rocksdb::Snapshot* moment,
          const auto& visit) {
  const rocksdb::Slice end = range.end;
  rocksdb::ReadOptions bounded;
  bounded.iterate_upper_bound = &end;
  bounded.snapshot = moment;
  const std::unique_ptr<rocksdb::Iterator> at{db.NewIterator(bounded)};
  for (at->Seek(range.first);
       at->Valid() && visit(at->key().ToStringView().substr(2), at->value().ToStringView());)
    at->Next();
  expect_ok(at->status());
}

} // namespace

std::unique_lock<std::mutex> rocksdb_blobs::add_uses(const net_change& net,
                                                     rocksdb::WriteBatch& all) {
  std::unique_lock lock{uses_mutex_, std::defer_lock};
  for (const auto& [key, change] : net.rows)
    for (const auto& [digest, size] : change->blobs) {
      if (!lock)
        lock.lock();
      if (!net.is_import && !files_.has(digest) && !is_used(digest))
        fail_for_swept_blob();
      const auto record =
          encode(use_record{db_->GetLatestSequenceNumber(), change->expires_at, size});
      expect_ok(all.Put(prefix_of_row(key) + digest, record));
      expect_ok(all.Put(prefix_of_blob(digest).append(key), record));
    }
  return lock;
}

blob_pin rocksdb_blobs::pin_all() {
  const std::string all;
  return pin({&all, 1});
}

void rocksdb_blobs::dump(const rocksdb::Snapshot* moment, const blob_visitor& visit) {
  blob_id blob;
  walk(*db_, key_range::with_prefix(std::string{by_blob}), moment,
       [&](std::string_view key, std::string_view value) {
         if (const auto digest = key.substr(0, blob_digest_bytes); digest != blob.digest) {
           blob = {std::string{digest}, decode<use_record>(value).size};
           visit(blob, std::bind_front(&blob_folder::read, &files_, blob));
         }
         return true;
       });
}

blob_pin rocksdb_blobs::pin(std::span<const std::string> digests) {
  std::vector<std::multiset<std::string>::iterator> own;
  {
    const std::lock_guard lock{pins_->mutex};
    for (const auto& digest : digests)
      own.push_back(pins_->digests.insert(digest));
  }
  return {pins_.get(), [pins = pins_, own = std::move(own)](void* /*table*/) {
            const std::lock_guard lock{pins->mutex};
            for (const auto& entry : own)
              pins->digests.erase(entry);
          }};
}

std::vector<blob_use> rocksdb_blobs::uses_in(const key_range& rows, std::size_t enough) {
  std::vector<blob_use> uses;
  if (rows.first >= rows.end)
    return uses;
  walk(*db_, {prefix_of_row(rows.first), prefix_of_row(rows.end)}, nullptr,
       [&](std::string_view key, std::string_view value) {
         const auto space = key.find(' ');
         auto row_key = boost::algorithm::unhex(std::string{key.substr(0, space)});
         if (uses.size() >= enough && row_key != uses.back().key)
           return false;
         uses.push_back(to_use(std::move(row_key), key.substr(space + 1), value));
         return true;
       });
  return uses;
}

std::vector<blob_use> rocksdb_blobs::uses_of(std::span<const std::string> digests,
                                             std::size_t most_of_each) {
  std::vector<blob_use> uses;
  for (const auto& digest : digests) {
    const auto most = uses.size() + most_of_each;
    walk(*db_, key_range::with_prefix(prefix_of_blob(digest)), nullptr,
         [&](std::string_view key, std::string_view value) {
           uses.push_back(to_use(std::string{key.substr(blob_digest_bytes)}, digest, value));
           return uses.size() < most;
         });
  }
  return uses;
}

void rocksdb_blobs::forget(std::span<const blob_use> uses) {
  const std::lock_guard lock{uses_mutex_};
  rocksdb::WriteBatch all;
  for (const auto& use : uses) {
    const auto key = prefix_of_row(use.key) + use.digest;
    std::string value;
    const auto status = db_->Get({}, key, &value);
    if (status.IsNotFound())
      continue;
    expect_ok(status);
    if (decode<use_record>(value).stamp != use.stamp)
      continue;
    expect_ok(all.Delete(key));
    expect_ok(all.Delete(prefix_of_blob(use.digest) + use.key));
  }
  rocksdb::WriteOptions synced;
  synced.sync = true;
  if (all.Count() > 0)
    expect_ok(db_->Write(synced, &all));
}

std::vector<std::string> rocksdb_blobs::remove(std::span<const std::string> digests) {
  std::vector<std::string> spared;
  for (const auto& digest : digests) {
    // The system frees a large file's blocks as this is dropped, by when no lock is held.
    std::shared_ptr<void> removed;
    const std::lock_guard uses{uses_mutex_};
    if (is_used(digest)) {
      spared.push_back(digest);
      continue;
    }
    const std::lock_guard pins{pins_->mutex};
    if (pins_->digests.contains(digest) || pins_->digests.contains({}))
      spared.push_back(digest);
    else
      removed = files_.remove(digest);
  }
  return spared;
}

} // namespace reeve
