#include "actors/sandbox/command_files.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace reeve {
namespace {

/// Only `*` is special, since real names hold brackets. As in a shell, it fits no leading dot.
bool fits_pattern(std::string_view pattern, const std::string& name) {
  std::string escaped;
  for (const char character : pattern) {
    if (character == '?' || character == '[' || character == '\\')
      escaped += '\\';
    escaped += character;
  }
  return fnmatch(escaped.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

class path_finder {
public:
  path_finder(const shared_folder& directory, const file_copier& copier)
      : directory_(&directory), copier_(&copier) {}

  std::optional<fault> add(std::string_view wanted) {
    has_fitted_ = false;
    if (auto failure = search("", split(wanted, '/')))
      return failure;
    if (!has_fitted_)
      return fault{fmt::format("the working directory has no file {}", wanted)};
    return std::nullopt;
  }
  [[nodiscard]] const std::set<std::string>& paths() const { return paths_; }

private:
  /// With no `names` left, everything in the folder is wanted.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as a path may be.
  std::optional<fault> search(const std::string& folder, std::span<const std::string_view> names) {
    if (auto reason = copier_->interruption())
      return reason;
    auto entries = directory_->names_in(folder);
    if (!entries)
      return fault{entries.error().message};
    const auto rest = names.empty() ? names : names.subspan(1);
    for (auto& name : *entries) {
      const bool is_folder = name.ends_with('/');
      if (is_folder)
        name.pop_back();
      if (!names.empty() && !fits_pattern(names.front(), name))
        continue;
      // Where a path names it outright, `names_in` says why it is no folder.
      if (!is_folder && !rest.empty() && name != names.front())
        continue;
      has_fitted_ |= rest.empty();
      auto path = folder.empty() ? name : fmt::format("{}/{}", folder, name);
      if (auto failure = is_folder || !rest.empty() ? search(path, rest) : take(std::move(path)))
        return failure;
    }
    return std::nullopt;
  }

  std::optional<fault> take(std::string path) {
    paths_.insert(std::move(path));
    if (paths_.size() > limits::files_for_command)
      return fault{
          fmt::format("that is more than {} files; pack them into one", limits::files_for_command)};
    return std::nullopt;
  }

  const shared_folder* directory_;
  const file_copier* copier_;
  std::set<std::string> paths_;
  bool has_fitted_ = false;
};

} // namespace

std::optional<fault> place_files(const shared_folder& directory, std::span<const placed_file> files,
                                 const file_copier& copier) {
  for (const auto& one : files)
    if (const auto written =
            directory.write(one.path, [&](int file) { return copier.to_disk(one.contents, file); });
        !written)
      return fault{written.error().message};
  return std::nullopt;
}

result<descriptor> open_as_input(const std::filesystem::path& folder, const file_contents& contents,
                                 const file_copier& copier) {
  auto file = scratch_file(folder);
  if (!file)
    return file;
  if (auto failure = copier.to_disk(contents, file->get()))
    return *std::move(failure);
  // As its owner, a script can open /dev/stdin.
  if (lseek(file->get(), 0, SEEK_SET) != 0 || !hand_to_sandboxes(file->get()))
    return fault{last_error()};
  return file;
}

result<std::vector<collected_file>> collect_files(const shared_folder& directory,
                                                  std::span<const std::string> wanted,
                                                  const file_copier& copier) {
  path_finder finder{directory, copier};
  for (const auto& one : wanted)
    if (auto failure = finder.add(one))
      return *std::move(failure);
  std::vector<collected_file> files;
  for (const auto& path : finder.paths()) {
    const auto file = directory.open_file(path);
    if (!file)
      return fault{file.error().message};
    auto written = copier.to_store(file->get());
    if (!written)
      return fault{fmt::format("{}: {}", path, written.error().message)};
    files.push_back({path, *std::move(written)});
  }
  return files;
}

} // namespace reeve
