#pragma once

#include "storage/blob_folder.hpp"
#include "storage/net_change.hpp"

#include <rocksdb/db.h>

#include <memory>
#include <mutex>
#include <set>

namespace reeve {

/// Blobs as files, and their uses as the store's own rows in RocksDB.
class rocksdb_blobs final : public blob_store {
public:
  /// `db` must outlive this.
  rocksdb_blobs(rocksdb::DB& db, std::filesystem::path folder)
      : db_(&db), files_(std::move(folder)) {}

  /// Adds the uses of the rows to `all`, which must be written before the lock is dropped.
  [[nodiscard]] std::unique_lock<std::mutex> add_uses(const net_change& net,
                                                      rocksdb::WriteBatch& all);
  /// Take this before the snapshot of a dump.
  [[nodiscard]] blob_pin pin_all();
  /// Visits the blobs that have a use in the snapshot.
  void dump(const rocksdb::Snapshot* moment, const blob_visitor& visit);

  blob_pin pin(std::span<const std::string> digests) override;
  std::vector<blob_id> lacking(std::span<const blob_id> blobs) override {
    return files_.lacking(blobs);
  }
  std::unique_ptr<blob_draft> draft() override { return files_.draft(); }
  void read(const blob_id& blob, std::uint64_t offset, std::size_t length,
            std::string& into) override {
    files_.read(blob, offset, length, into);
  }
  std::vector<blob_id> list(const std::string& after, std::size_t most) override {
    return files_.list(after, most);
  }
  std::vector<blob_use> uses_in(const key_range& rows, std::size_t enough) override;
  std::vector<blob_use> uses_of(std::span<const std::string> digests,
                                std::size_t most_of_each) override;
  void forget(std::span<const blob_use> uses) override;
  std::vector<std::string> remove(std::span<const std::string> digests) override;

private:
  struct pin_table {
    std::mutex mutex;
    std::multiset<std::string> digests; ///< An empty one stands for all.
  };

  bool is_used(const std::string& digest) { return !uses_of({&digest, 1}, 1).empty(); }

  rocksdb::DB* db_;
  blob_folder files_;
  /// Held from a look at the uses until the write or the removal that rests on it.
  std::mutex uses_mutex_;
  std::shared_ptr<pin_table> pins_ = std::make_shared<pin_table>();
};

} // namespace reeve
