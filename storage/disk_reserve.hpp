#pragma once

#include "runtime/policy/disk_marks.hpp"

#include <cstdint>
#include <filesystem>
#include <mutex>

namespace reeve {

/// A file that holds space for the store, so that the store can open and delete on a disk that
/// something else has filled. It shrinks only by what each write lacks, because whatever filled the
/// disk would take any more. Safe on any thread, and every method may block.
class disk_reserve {
public:
  /// The folder must exist.
  explicit disk_reserve(const std::filesystem::path& folder);
  ~disk_reserve();
  disk_reserve(const disk_reserve&) = delete;
  disk_reserve& operator=(const disk_reserve&) = delete;

  /// Makes room for a write if it can, or else lets the reserve grow back. A write that can wait
  /// leaves half of the reserve; if it does not fit, this returns false and `end_write` is not due.
  [[nodiscard]] bool begin_write(std::uint64_t bytes, bool can_wait);
  void end_write(std::uint64_t bytes);

  /// As the last write saw it.
  [[nodiscard]] disk_space space();

private:
  [[nodiscard]] std::uint64_t wanted_size() const;
  void shrink_by(std::uint64_t bytes);
  void grow_back(std::uint64_t spare);

  std::filesystem::path folder_;
  int file_;
  std::mutex mutex_;
  disk_space space_;
  std::uint64_t size_ = 0;
  std::uint64_t being_written_ = 0;
  /// What the store had at first, and all that it has written since.
  std::uint64_t store_bytes_ = 0;
};

} // namespace reeve
