#include "storage/rocksdb_store.hpp"

#include "runtime/base/work.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"
#include "storage/blob_folder.hpp"
#include "storage/file_system.hpp"
#include "storage/net_change.hpp"
#include "storage/rocksdb_blobs.hpp"
#include "storage/rocksdb_logs.hpp"
#include "storage/rocksdb_options.hpp"
#include "storage/rocksdb_reclaimer.hpp"
#include "storage/rocksdb_space.hpp"
#include "storage/row_cache.hpp"

#include <fmt/core.h>
#include <rocksdb/snapshot.h>
#include <rocksdb/write_batch.h>

#include <limits>
#include <mutex>
#include <optional>

namespace reeve {
namespace {

/// The store's own row, under a shard number that no shard has.
constexpr std::string_view about_key = "\xff\x01"
                                       "about";

struct about_store {
  std::uint64_t version = store_version;
  std::string key_name;
  std::vector<std::uint64_t> epochs = std::vector<std::uint64_t>(shard_count);

  static auto fields(auto& self) { return std::tie(self.version, self.key_name, self.epochs); }
};

void check(const rocksdb::Status& status) {
  if (!status.ok())
    throw store_failure{status.ToString()};
}

std::string value_of(std::string_view key, const rocksdb::Slice& stored) {
  return std::string{
      stored.ToStringView().substr(lifetime_of(key) == lifetime::expiring ? expiry_bytes : 0)};
}

std::optional<std::string> value_if_found(std::string_view key, const rocksdb::Status& status,
                                          const rocksdb::Slice& stored) {
  if (status.IsNotFound())
    return std::nullopt;
  check(status);
  return value_of(key, stored);
}

/// Nearly every decision reads these rows and few write them, so they sink to the oldest files,
/// where RocksDB looks last.
bool is_cached(std::string_view key) {
  const auto family = keys::family_of(key);
  return family == keys::family::automation || family == keys::family::automation_name;
}

write_batch cached_part(const net_change& net) {
  write_batch part{net.erased_ranges};
  for (const auto& [key, change] : net.rows)
    if (is_cached(key))
      part.rows.emplace(key, *change);
  return part;
}

enum class purpose : std::uint8_t { reading, writing };

class rocksdb_store final : public store {
public:
  rocksdb_store(const std::filesystem::path& folder, purpose use, std::size_t memory) : use_(use) {
    rocksdb::DB* opened = nullptr;
    const rocksdb_room room{memory, space_at(folder).total};
    auto options = database_options(room);
    if (use == purpose::writing) {
      check(options.env->CreateDirIfMissing(folder));
      blob_folder{folder / "blobs"}.remove_drafts();
      space_.emplace(folder).apply_to(options);
    }
    check(use == purpose::writing
              ? rocksdb::DB::Open(options, folder, column_families(room), &families_, &opened)
              : rocksdb::DB::OpenForReadOnly(options, folder, column_families(room), &families_,
                                             &opened));
    db_.reset(opened);
    blobs_ = std::make_unique<rocksdb_blobs>(*db_, folder / "blobs");
    cache_.switch_to(true);
    if (space_)
      reclaimer_.emplace(*db_, families_, *space_);
  }

  ~rocksdb_store() override {
    reclaimer_.reset();
    for (auto* family : families_)
      db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }

  std::optional<fault> identify(const std::string& key_name) {
    const auto stored = get(std::string{about_key});
    if (!stored) {
      about_.key_name = key_name;
      if (use_ == purpose::writing)
        save_about();
      return std::nullopt;
    }
    // The version comes first, so it can be read whatever follows it.
    decoder head{*stored};
    head.read_number();
    if (const auto version = head.read_number(); version > store_version)
      return fault{too_new(version)};
    about_ = decode<about_store>(*stored);
    if (about_.key_name != key_name)
      return fault{"its secrets were sealed under another master key; put the right master.key "
                   "back beside it"};
    return std::nullopt;
  }

  std::optional<std::string> get(const std::string& key) override {
    return through_cache(key, &rocksdb_store::read).value;
  }

  peeked_row peek(const std::string& key) override {
    return through_cache(key, &rocksdb_store::read_from_memory);
  }

  fetched_rows fetch(const wanted_rows& wanted) override {
    auto found = store::fetch({.scans = wanted.scans});
    std::vector<rocksdb::Slice> names;
    std::vector<rocksdb::ColumnFamilyHandle*> families;
    for (const auto& key : wanted.keys) {
      if (is_cached(key)) {
        found.values[key] = get(key);
      } else {
        names.emplace_back(key);
        families.push_back(family_of(key));
      }
    }
    rocksdb::ReadOptions bounded;
    bounded.value_size_soft_limit = wanted.enough_bytes;
    std::vector<rocksdb::PinnableSlice> stored(names.size());
    std::vector<rocksdb::Status> statuses(names.size());
    db_->MultiGet(bounded, names.size(), families.data(), names.data(), stored.data(),
                  statuses.data());
    for (std::size_t index = 0; index < names.size(); ++index)
      if (!statuses[index].IsAborted()) // It was past `enough_bytes`.
        found.values[names[index].ToString()] =
            value_if_found(names[index].ToStringView(), statuses[index], stored[index]);
    return found;
  }

  std::vector<row> scan(const scan_request& wanted) override {
    const rocksdb::Slice first = wanted.range.first;
    const rocksdb::Slice end = wanted.range.end;
    rocksdb::ReadOptions bounded;
    bounded.iterate_lower_bound = &first;
    bounded.iterate_upper_bound = &end;
    const std::unique_ptr<rocksdb::Iterator> at{
        db_->NewIterator(bounded, family_of(wanted.range.first))};
    std::vector<row> rows;
    wanted.backwards ? at->SeekToLast() : at->SeekToFirst();
    while (at->Valid() && rows.size() < wanted.limit) {
      rows.push_back({at->key().ToString(), value_of(wanted.range.first, at->value())});
      spend_work(rows.back().value.size());
      // Stepping past the last wanted row could scan many tombstones for nothing.
      if (rows.size() < wanted.limit)
        wanted.backwards ? at->Prev() : at->Next();
    }
    check(at->status());
    return rows;
  }

  shard_epochs take_shards(std::span<const shard_id> shards) override {
    for (const auto shard : shards)
      ++about_.epochs.at(shard);
    save_about();
    shard_epochs epochs{};
    std::copy_n(about_.epochs.begin(), shard_count, epochs.begin());
    return epochs;
  }

  void raise_epochs(std::uint64_t least) override {
    for (auto& epoch : about_.epochs)
      epoch = std::max(epoch, least);
    save_about();
  }

  void dump(const row_visitor& visit, const blob_visitor& visit_blob) override {
    const auto pinned = blobs_->pin_all();
    rocksdb::ManagedSnapshot moment{db_.get()};
    rocksdb::ReadOptions once;
    once.snapshot = moment.snapshot();
    once.fill_cache = false;
    for (auto* family : families_) {
      const std::unique_ptr<rocksdb::Iterator> at{db_->NewIterator(once, family)};
      for (at->SeekToFirst(); at->Valid(); at->Next()) {
        const auto key = at->key().ToStringView();
        const auto value = at->value().ToStringView();
        // The store's own rows come after those of all shards.
        if (key.front() == about_key.front())
          break;
        if (lifetime_of(key) == lifetime::expiring)
          visit(key, value.substr(expiry_bytes), stamp_at(value, 0));
        else
          visit(key, value, never);
      }
      check(at->status());
    }
    if (visit_blob)
      blobs_->dump(moment.snapshot(), visit_blob);
  }

  blob_store& blobs() override { return *blobs_; }

  commit_status commit(std::span<const fenced_batch> batches) override {
    // RocksDB has no conditional write, but only this process has it open, and only one thread
    // writes.
    for (const auto& batch : batches)
      if (batch.epoch != about_.epochs.at(batch.shard))
        return commit_status::fenced;
    const auto only_writer =
        reclaimer_ ? reclaimer_->begin_commit() : std::unique_lock<std::timed_mutex>{};
    const net_change net{batches};
    const auto cached = cached_part(net);
    cache_.begin_write(cached);
    write(net);
    cache_.end_write(cached);
    if (reclaimer_)
      reclaimer_->note(batches);
    return commit_status::durable;
  }

private:
  [[nodiscard]] rocksdb::ColumnFamilyHandle* family_of(std::string_view key) const {
    return families_.at(static_cast<std::size_t>(lifetime_of(key)));
  }

  peeked_row through_cache(const std::string& key,
                           peeked_row (rocksdb_store::*look_up)(const std::string&)) {
    if (!is_cached(key))
      return (this->*look_up)(key);
    const auto ticket = cache_.ticket();
    if (auto kept = cache_.find(key); kept.known)
      return kept;
    auto found = (this->*look_up)(key);
    if (found.known)
      cache_.offer(ticket, key, found.value);
    return found;
  }

  peeked_row read(const std::string& key) {
    rocksdb::PinnableSlice stored;
    const auto status = db_->Get({}, family_of(key), key, &stored);
    return {true, value_if_found(key, status, stored)};
  }

  peeked_row read_from_memory(const std::string& key) {
    rocksdb::ReadOptions in_memory;
    in_memory.read_tier = rocksdb::kBlockCacheTier;
    rocksdb::PinnableSlice stored;
    const auto status = db_->Get(in_memory, family_of(key), key, &stored);
    // RocksDB may report a row that it could not read as found and empty. No row of ours is empty.
    if (status.ok() && !stored.empty())
      return {true, value_of(key, stored)};
    return {status.IsNotFound(), std::nullopt};
  }

  /// The rows go in order of their keys: a memtable takes a key that follows the last one without
  /// a search.
  void write(const net_change& net) {
    rocksdb::WriteBatch all;
    for (const auto& [first, end] : net.erased_ranges)
      check(all.DeleteRange(family_of(first), first, end));
    for (const auto& [key, change] : net.rows) {
      if (!change->value) {
        check(all.Delete(family_of(key), key));
        continue;
      }
      std::string expiry;
      if (lifetime_of(key) == lifetime::expiring)
        append_number(expiry, change->expires_at.time_since_epoch().count());
      const rocksdb::Slice name = key;
      const std::array<rocksdb::Slice, 2> value{expiry, *change->value};
      check(all.Put(family_of(key), rocksdb::SliceParts{&name, 1},
                    rocksdb::SliceParts{value.data(), 2}));
    }
    const auto lock = blobs_->add_uses(net, all);
    write(all);
  }

  void write(rocksdb::WriteBatch& all) {
    rocksdb::WriteOptions synced;
    synced.sync = true;
    check(db_->Write(synced, &all));
  }

  /// Shards are taken before any row is written, so earlier releases are shut out by then.
  void save_about() {
    about_.version = store_version;
    rocksdb::WriteBatch one;
    check(one.Put(about_key, encode(about_)));
    write(one);
  }

  purpose use_;
  std::optional<rocksdb_space> space_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
  std::unique_ptr<rocksdb_blobs> blobs_;
  about_store about_;
  row_cache cache_;
  std::optional<rocksdb_reclaimer> reclaimer_;
};

result<std::unique_ptr<store>> open_for(purpose use, const std::filesystem::path& folder,
                                        const std::string& key_name, std::size_t memory) {
  const auto refusal = [&](std::string_view why) {
    return fault{fmt::format("cannot open the store in {}: {}", folder.string(), why)};
  };
  try {
    if (const auto damage = find_log_damage(folder))
      return refusal(damage->message);
    auto opened = std::make_unique<rocksdb_store>(folder, use, memory);
    if (const auto wrong = opened->identify(key_name))
      return refusal(wrong->message);
    return std::unique_ptr<store>{std::move(opened)};
  } catch (const std::runtime_error& failure) {
    return refusal(failure.what());
  }
}

} // namespace

result<std::unique_ptr<store>> open_rocksdb_store(const std::filesystem::path& folder,
                                                  const std::string& key_name, std::size_t memory) {
  return open_for(purpose::writing, folder, key_name, memory);
}

result<std::unique_ptr<store>> read_rocksdb_store(const std::filesystem::path& folder,
                                                  const std::string& key_name) {
  return open_for(purpose::reading, folder, key_name, std::numeric_limits<std::size_t>::max());
}

} // namespace reeve
