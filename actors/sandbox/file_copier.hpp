#pragma once

#include "actors/processes/descriptor.hpp"
#include "runtime/model/call.hpp"

#include <filesystem>

namespace reeve {

/// Copies files between the store and the disk, a piece at a time. It blocks, and never throws.
struct file_copier {
  file_store store;
  file_secrecy secrecy;
  /// Is asked before each piece. A fault ends the copy.
  std::function<std::optional<fault>()> interruption;

  [[nodiscard]] std::optional<fault> to_disk(const file_contents& contents, int file) const;
  /// Takes the file from its start, and fails if it changes meanwhile.
  [[nodiscard]] result<written_contents> to_store(int file) const;
};

/// An empty file without a name. `folder` is that of `sandbox_options`.
result<descriptor> scratch_file(const std::filesystem::path& folder);

} // namespace reeve
