#pragma once

#include "storage/blob_store.hpp"

#include <atomic>
#include <filesystem>

namespace reeve {

/// Blobs as files, each named by its hash in hexadecimal, in a subfolder for its first byte. The
/// folder is made when the first blob is written. A write that fails for another reason than room
/// throws `std::system_error`.
class blob_folder {
public:
  explicit blob_folder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Removes what a crash left half written. No other process may be writing.
  void remove_drafts() const;

  // These four are as in `blob_store`.
  [[nodiscard]] std::vector<blob_id> lacking(std::span<const blob_id> blobs) const;
  std::unique_ptr<blob_draft> draft();
  void read(const blob_id& blob, std::uint64_t offset, std::size_t length, std::string& into) const;
  [[nodiscard]] std::vector<blob_id> list(const std::string& after, std::size_t most) const;

  /// False only if it is certainly not there.
  [[nodiscard]] bool has(const std::string& digest) const;
  /// The file's space comes back once the result is dropped, which is the slow part.
  [[nodiscard]] std::shared_ptr<void> remove(const std::string& digest) const;

private:
  std::filesystem::path folder_;
  std::atomic<std::uint64_t> drafts_made_{0};
};

} // namespace reeve
