#include "storage/rocksdb_space.hpp"

#include "runtime/base/limits.hpp"

#include <rocksdb/file_system.h>
#include <rocksdb/listener.h>

namespace reeve {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

/// RocksDB would try again each second, and fill the disk each time before it failed.
constexpr std::chrono::seconds pause_after_failed_compaction{30};

thread_local bool is_compacting = false;

class compaction_listener final : public rocksdb::EventListener {
public:
  void OnSubcompactionBegin(const rocksdb::SubcompactionJobInfo& /*job*/) override {
    is_compacting = true;
  }
  void OnSubcompactionCompleted(const rocksdb::SubcompactionJobInfo& /*job*/) override {
    is_compacting = false;
  }
  /// A compaction that fails leaves the store as it was, so writes can go on.
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (reason == rocksdb::BackgroundErrorReason::kCompaction && error->IsNoSpace())
      *error = rocksdb::Status::OK();
  }
};

} // namespace

class rocksdb_space::guarded_file final : public rocksdb::FSWritableFileOwnerWrapper {
public:
  guarded_file(std::unique_ptr<rocksdb::FSWritableFile> file, rocksdb_space& space)
      : FSWritableFileOwnerWrapper(std::move(file)), space_(&space) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    if (!space_->begin_write(data.size()))
      return IOStatus::NoSpace("the compaction is put off");
    auto status = target()->Append(data, options, debug);
    space_->reserve_.end_write(data.size());
    return status;
  }
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*unused*/, IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  void PrepareWrite(std::size_t offset, std::size_t length, const IOOptions& options,
                    IODebugContext* debug) override {
    if (space_->may_allocate_ahead())
      target()->PrepareWrite(offset, length, options, debug);
  }

private:
  rocksdb_space* space_;
};

class rocksdb_space::guarded_file_system final : public rocksdb::FileSystemWrapper {
public:
  explicit guarded_file_system(rocksdb_space& space)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), space_(&space) {}

  [[nodiscard]] const char* Name() const override { return "reeve.guarded_file_system"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* made,
                           IODebugContext* debug) override {
    // The file's entry in its folder may take a block.
    if (space_->reserve_.begin_write(0, false))
      space_->reserve_.end_write(0);
    auto status = target()->NewWritableFile(name, options, made, debug);
    if (status.ok())
      *made = std::make_unique<guarded_file>(std::move(*made), *space_);
    return status;
  }

private:
  rocksdb_space* space_;
};

rocksdb_space::rocksdb_space(const std::filesystem::path& folder)
    : reserve_(folder),
      env_(rocksdb::NewCompositeEnv(std::make_shared<guarded_file_system>(*this))) {}

void rocksdb_space::apply_to(rocksdb::DBOptions& options) {
  options.env = env_.get();
  options.listeners.push_back(std::make_shared<compaction_listener>());
}

bool rocksdb_space::is_tight() {
  const auto [free, total] = reserve_.space();
  return free < 2 * free_space_kept(total, disk_use::new_work);
}

bool rocksdb_space::begin_write(std::uint64_t bytes) {
  // An ordinary compaction leaves the last of the room, and the reserve, to those that free some.
  const bool is_ordinary = is_compacting && !is_reclaiming_;
  if (is_ordinary && clock::now() < next_compaction_.load())
    return false;
  const auto [free, total] = reserve_.space();
  if ((!is_ordinary || free >= free_space_kept(total, disk_use::large_write)) &&
      reserve_.begin_write(bytes, is_compacting))
    return true;
  next_compaction_ = clock::now() + pause_after_failed_compaction;
  return false;
}

/// Each open file takes up to 35 MB that way, and a crash leaves them taken.
bool rocksdb_space::may_allocate_ahead() {
  return reserve_.space().free > 2048 * limits::megabyte;
}

} // namespace reeve
