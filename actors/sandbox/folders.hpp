#pragma once

#include "runtime/base/result.hpp"
#include "runtime/formats/folder_paths.hpp"

#include <filesystem>
#include <optional>

namespace reeve {

/// When the server is root, its sandboxes run as this user and group, `nobody`.
inline constexpr unsigned unprivileged_id = 65534;
bool is_root();

/// Makes the sandboxes' user the owner of an open file or folder. Only root needs to.
bool hand_to_sandboxes(int file);

/// The parts of `sandbox_options::folder`. No sandbox sees any of them as a whole.
struct sandbox_folders {
  explicit sandbox_folders(const std::filesystem::path& folder);

  std::filesystem::path directories; ///< A `working_directory` for each name.
  std::filesystem::path libraries;
  std::filesystem::path uploads; ///< Files that are being written.
  std::filesystem::path trash;
};

/// What is kept for one `sandbox_request::directory`.
struct working_directory {
  explicit working_directory(const std::filesystem::path& folder);

  std::filesystem::path files;  ///< Seen as /work.
  std::filesystem::path home;   ///< Separate, to keep tools' caches out of a clone.
  std::filesystem::path mirror; ///< A clone that no user's command has touched.
  std::filesystem::path pack;   ///< Commits on their way from `files` to `mirror`.
  std::filesystem::path cloned; ///< Holds the repository's URL, once `files` has the clone.
};

/// Creates the folder if it is missing. Only the server's user can access it.
std::optional<fault> make_private_folder(const std::filesystem::path& folder);
/// Creates the folder if it is missing, writable by sandboxes and inside a private parent.
std::optional<fault> make_sandbox_folder(const std::filesystem::path& folder);

} // namespace reeve
