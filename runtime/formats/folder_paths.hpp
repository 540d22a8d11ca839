#pragma once

#include <string>
#include <string_view>

/// Paths within a Library or a working directory. None of them leads out of it.
namespace reeve {

/// Whether `name` is a single path component, other than `.` and `..`.
bool is_file_name(std::string_view name);

bool is_folder_path(std::string_view path);
/// Says what such a path is like.
std::string not_a_folder_path(std::string_view path);

} // namespace reeve
