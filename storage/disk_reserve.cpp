#include "storage/disk_reserve.hpp"

#include "runtime/base/limits.hpp"
#include "storage/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace reeve {
namespace {

namespace fs = std::filesystem;
using limits::megabyte;

constexpr const char* file_name = "reserve";
/// For partly used blocks, folders' entries, RocksDB's own log and the server's few small files.
constexpr std::uint64_t margin = megabyte / 4;

std::uint64_t bytes_in(const fs::path& folder) {
  std::uint64_t sum = 0;
  std::error_code error;
  for (fs::directory_iterator entry{folder, error}; entry != end(entry); entry.increment(error))
    if (std::error_code gone; entry->is_regular_file(gone) && entry->path().filename() != file_name)
      if (const auto size = entry->file_size(gone); !gone)
        sum += size;
  return sum;
}

/// A copy of the file may be sparse, and then holds less than its length says.
std::uint64_t bytes_held_by(int file) {
  constexpr std::uint64_t block_bytes = 512;
  struct stat about {};
  if (::fstat(file, &about) != 0)
    return 0;
  return std::min<std::uint64_t>(about.st_size, about.st_blocks * block_bytes);
}

} // namespace

disk_reserve::disk_reserve(const fs::path& folder)
    : folder_(folder),
      file_(::open((folder / file_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)),
      size_(bytes_held_by(file_)), store_bytes_(bytes_in(folder)) {
  if (begin_write(0, false))
    end_write(0);
}

disk_reserve::~disk_reserve() {
  ::close(file_);
}

bool disk_reserve::begin_write(std::uint64_t bytes, bool can_wait) {
  const std::lock_guard lock{mutex_};
  space_ = space_at(folder_);
  const auto needed = being_written_ + bytes + margin;
  if (space_.total != 0) {
    if (can_wait && space_.free + size_ < needed + wanted_size() / 2)
      return false;
    if (space_.free < needed)
      shrink_by(needed - space_.free);
    else
      grow_back(space_.free - needed);
  }
  being_written_ += bytes;
  store_bytes_ += bytes;
  return true;
}

void disk_reserve::end_write(std::uint64_t bytes) {
  const std::lock_guard lock{mutex_};
  being_written_ -= bytes;
}

disk_space disk_reserve::space() {
  const std::lock_guard lock{mutex_};
  return space_;
}

/// Opening the store or compacting it writes its rows again at most, so a small one needs little.
std::uint64_t disk_reserve::wanted_size() const {
  const auto most =
      std::min<std::uint64_t>(free_space_kept(space_.total, disk_use::next_step), 128 * megabyte);
  return std::min(most, (2 * store_bytes_ / megabyte + 3) * megabyte);
}

void disk_reserve::shrink_by(std::uint64_t bytes) {
  const auto smaller = size_ - std::min(size_, bytes);
  if (::ftruncate(file_, static_cast<off_t>(smaller)) == 0)
    size_ = smaller;
}

void disk_reserve::grow_back(std::uint64_t spare) {
  const auto wanted = wanted_size();
  if (size_ >= wanted ||
      spare < wanted - size_ + free_space_kept(space_.total, disk_use::large_write))
    return;
  // A file system that cannot allocate ahead could not hold space in any other way either.
  if (::fallocate(file_, 0, 0, static_cast<off_t>(wanted)) == 0)
    size_ = wanted;
}

} // namespace reeve
