#pragma once

#include "actors/sandbox/file_copier.hpp"
#include "actors/sandbox/shared_folder.hpp"

/// The files that a command is given, and those that come back from its working directory.
namespace reeve {

std::optional<fault> place_files(const shared_folder& directory, std::span<const placed_file> files,
                                 const file_copier& copier);

/// A copy of the file that is ready to be a command's stdin.
result<descriptor> open_as_input(const std::filesystem::path& folder, const file_contents& contents,
                                 const file_copier& copier);

/// Each of `wanted` is a file, a folder with all that is in it, or a pattern with `*` that fits at
/// least one of those. Nothing is passed over: a link or a special file among them is a fault.
result<std::vector<collected_file>> collect_files(const shared_folder& directory,
                                                  std::span<const std::string> wanted,
                                                  const file_copier& copier);

} // namespace reeve
