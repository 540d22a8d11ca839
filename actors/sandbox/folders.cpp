#include "actors/sandbox/folders.hpp"

#include "actors/processes/descriptor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace reeve {

namespace fs = std::filesystem;

bool is_root() {
  return geteuid() == 0;
}

bool hand_to_sandboxes(int file) {
  return !is_root() || fchown(file, unprivileged_id, unprivileged_id) == 0;
}

sandbox_folders::sandbox_folders(const fs::path& folder)
    : directories(folder / "directories"), libraries(folder / "libraries"),
      uploads(folder / "uploads"), trash(folder / "trash") {}

working_directory::working_directory(const fs::path& folder)
    : files(folder / "files"), home(folder / "home"), mirror(folder / "mirror"),
      pack(folder / "pack"), cloned(folder / "cloned") {}

std::optional<fault> make_private_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  // The mode is set every time, because a command may have removed all permissions.
  if (!error)
    fs::permissions(folder, fs::perms::owner_all, error);
  if (error)
    return fault{fmt::format("cannot make {}: {}", folder.string(), error.message())};
  return std::nullopt;
}

std::optional<fault> make_sandbox_folder(const fs::path& folder) {
  for (const auto& each : {folder.parent_path(), folder})
    if (auto failure = make_private_folder(each))
      return failure;
  const descriptor opened{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!opened || !hand_to_sandboxes(opened.get()))
    return fault{
        fmt::format("cannot give {} to the sandbox's user: {}", folder.string(), last_error())};
  return std::nullopt;
}

} // namespace reeve
