#include "actors/sandbox/shared_folder.hpp"

#include "actors/entropy.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace reeve {
namespace {

namespace fs = std::filesystem;

descriptor open_folder(int parent, const std::string& name) {
  return descriptor{openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
}

descriptor make_folder(int parent, const std::string& name) {
  const bool is_new = mkdirat(parent, name.c_str(), 0755) == 0;
  if (!is_new && errno != EEXIST)
    return {};
  auto folder = open_folder(parent, name);
  if (folder && is_new && !(hand_to_sandboxes(folder.get()) && fsync(parent) == 0))
    return {};
  return folder;
}

/// Folders end in a slash, so that the order is that of whole paths.
std::optional<std::vector<std::string>> sorted_names(int folder) {
  std::vector<std::string> names;
  DIR* listing = fdopendir(open_folder(folder, ".").release());
  if (!listing)
    return std::nullopt;
  while (const auto* entry = readdir(listing)) {
    struct stat about {};
    if (is_file_name(entry->d_name) &&
        fstatat(folder, entry->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0)
      names.push_back(std::string{entry->d_name} + (S_ISDIR(about.st_mode) ? "/" : ""));
  }
  closedir(listing);
  std::ranges::sort(names);
  return names;
}

struct lister {
  std::string_view prefix;
  std::string_view after;
  std::size_t limit;
  folder_page page;

  void visit(int folder, const std::string& above) {
    for (auto& name : sorted_names(folder).value_or(std::vector<std::string>{})) {
      if (page.has_more)
        return;
      const auto path = above + name;
      if (!name.ends_with('/')) {
        if (path.starts_with(prefix) && path > after && is_folder_path(path))
          add(folder, name, path);
      } else if (may_hold_wanted(path)) {
        // The trailing slash would make `openat` follow the name if it had just become a link.
        name.pop_back();
        if (const auto inner = open_folder(folder, name))
          visit(inner.get(), path);
      }
    }
  }

  [[nodiscard]] bool may_hold_wanted(const std::string& folder) const {
    return (folder.starts_with(prefix) || prefix.starts_with(folder)) &&
           (folder > after || after.starts_with(folder)) && is_folder_path(folder + "x");
  }

  void add(int folder, const std::string& name, const std::string& path) {
    struct stat about {};
    if (fstatat(folder, name.c_str(), &about, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(about.st_mode))
      return;
    page.has_more = page.files.size() == limit;
    // A command can set any time, also one that no date format holds.
    constexpr std::time_t end_of_9999 = 253'402'300'799;
    const std::chrono::seconds time{std::clamp<std::time_t>(about.st_mtime, 0, end_of_9999)};
    if (!page.has_more)
      page.files.push_back({path, static_cast<std::uint64_t>(about.st_size), instant{time}});
  }
};

/// Removes the uploads that a crash left behind. Those of other live nodes are too recent to match.
void clear_old_uploads(const fs::path& uploads) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours{24};
  std::error_code error;
  for (fs::directory_iterator entry{uploads, error}; entry != end(entry); entry.increment(error))
    if (entry->last_write_time(error) < yesterday && !error)
      fs::remove(*entry, error);
}

} // namespace

/// A name in an open folder.
struct shared_folder::place {
  descriptor folder;
  std::string name;
};

shared_folder shared_folder::library(const fs::path& folder, std::string name) {
  const sandbox_folders folders{folder};
  return {folders.libraries, std::move(name), folders.uploads, "the Library"};
}

shared_folder shared_folder::of(const fs::path& folder, const working_directory& directory) {
  return {directory.files.parent_path(), directory.files.filename(),
          sandbox_folders{folder}.uploads, "the working directory"};
}

folder_error shared_folder::error_at(std::string_view path) const {
  switch (errno) {
  case ENOENT:
    return {folder_error::kind::not_found, fmt::format("{} has no file {}", title_, path)};
  case ELOOP:
  case ENOTDIR:
  case ENXIO:
    return {folder_error::kind::conflict,
            fmt::format("{} is a link or a special file, or leads through something that is not a "
                        "folder; delete that first",
                        path)};
  case EISDIR:
  case ENOTEMPTY:
    return {folder_error::kind::conflict, fmt::format("{} is a folder; name a file in it", path)};
  case EACCES:
    return {folder_error::kind::conflict,
            fmt::format(
                "a command took away the permission to use {}; restore it with chmod in a sandbox",
                path)};
  default:
    return {folder_error::kind::failed,
            fmt::format("cannot use {} in {}: {}", path, title_, last_error())};
  }
}

shared_folder::outcome<shared_folder::place> shared_folder::locate(std::string_view path,
                                                                   bool makes_folders) const {
  if (!is_file_name(name_) || !is_folder_path(path))
    return folder_error{folder_error::kind::bad_path, not_a_folder_path(path)};
  if (makes_folders)
    for (const auto& needed : {parent_, uploads_})
      if (auto failure = make_private_folder(needed))
        return folder_error{folder_error::kind::failed, std::move(failure->message)};
  place at{open_folder(AT_FDCWD, parent_ / "."), name_};
  for (const auto next : split(path, '/'))
    if (at.folder)
      at = {(makes_folders ? make_folder : open_folder)(at.folder.get(), at.name),
            std::string{next}};
  if (!at.folder)
    return error_at(path);
  return at;
}

shared_folder::outcome<folder_page>
shared_folder::list(std::string_view prefix, std::string_view after, std::size_t limit) const {
  const auto top = locate("anything", false);
  if (!top && top.error().what != folder_error::kind::not_found)
    return top.error();
  lister files{prefix, after, limit, {}};
  if (top)
    files.visit(top->folder.get(), "");
  return std::move(files.page);
}

shared_folder::outcome<std::vector<std::string>>
shared_folder::names_in(std::string_view path) const {
  const auto at = locate(path.empty() ? "anything" : path, false);
  if (!at)
    return at.error();
  const auto folder = open_folder(at->folder.get(), path.empty() ? "." : at->name);
  if (!folder)
    return error_at(path);
  auto names = sorted_names(folder.get());
  if (!names)
    return error_at(path);
  return *std::move(names);
}

shared_folder::outcome<descriptor> shared_folder::open_file(std::string_view path) const {
  const auto at = locate(path, false);
  if (!at)
    return at.error();
  // Opening a named pipe would otherwise wait for its writer.
  descriptor file{
      openat(at->folder.get(), at->name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  struct stat about {};
  if (!file || fstat(file.get(), &about) != 0)
    return error_at(path);
  if (!S_ISREG(about.st_mode)) {
    errno = S_ISDIR(about.st_mode) ? EISDIR : ENXIO;
    return error_at(path);
  }
  return file;
}

shared_folder::outcome<std::string> shared_folder::read(std::string_view path,
                                                        std::size_t max_bytes) const {
  const auto file = open_file(path);
  if (!file)
    return file.error();
  struct stat about {};
  if (fstat(file->get(), &about) != 0)
    return error_at(path);
  if (static_cast<std::size_t>(about.st_size) > max_bytes)
    return folder_error{folder_error::kind::too_large,
                        fmt::format("{} has {} bytes, and at most {} can be read at once; split it "
                                    "in a sandbox",
                                    path, about.st_size, max_bytes)};
  auto content = read_all(file->get(), max_bytes);
  if (!content)
    return error_at(path);
  return *std::move(content);
}

shared_folder::outcome<bool> shared_folder::write(std::string_view path,
                                                  std::string_view content) const {
  return write(path, [content](int file) {
    return write_all(file, content) ? std::nullopt : std::optional{fault{last_error()}};
  });
}

shared_folder::outcome<bool> shared_folder::write(std::string_view path, const filler& fill) const {
  const auto at = locate(path, true);
  if (!at)
    return at.error();
  clear_old_uploads(uploads_);
  const auto upload = uploads_ / to_hex(random_bytes(16));
  const descriptor file{open(upload.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)};
  if (!file)
    return error_at(path);
  if (const auto failure = fill(file.get())) {
    unlink(upload.c_str());
    return folder_error{folder_error::kind::failed,
                        fmt::format("cannot write {} in {}: {}", path, title_, failure->message)};
  }
  const int folder = at->folder.get();
  // A listing does not show a folder whose files have all been erased, so it must not be in the
  // way.
  unlinkat(folder, at->name.c_str(), AT_REMOVEDIR);
  struct stat earlier {};
  const bool is_new = fstatat(folder, at->name.c_str(), &earlier, AT_SYMLINK_NOFOLLOW) != 0;
  if (hand_to_sandboxes(file.get()) && fsync(file.get()) == 0 &&
      renameat(AT_FDCWD, upload.c_str(), folder, at->name.c_str()) == 0 && fsync(folder) == 0)
    return is_new;
  auto error = error_at(path);
  unlink(upload.c_str());
  return error;
}

std::optional<folder_error> shared_folder::erase(std::string_view path) const {
  const auto at = locate(path, false);
  if (!at)
    return at.error();
  const int folder = at->folder.get();
  const bool is_gone = unlinkat(folder, at->name.c_str(), 0) == 0 ||
                       (errno == EISDIR && unlinkat(folder, at->name.c_str(), AT_REMOVEDIR) == 0);
  if (!is_gone || fsync(folder) != 0)
    return error_at(path);
  return std::nullopt;
}

} // namespace reeve
