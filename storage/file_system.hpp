#pragma once

#include "runtime/policy/disk_marks.hpp"

#include <filesystem>

/// Both may block. For a folder that has not been made yet, they tell of where it would be.
namespace reeve {

/// Free is what a process without privileges may use.
disk_space space_at(const std::filesystem::path& folder);

bool on_same_file_system(const std::filesystem::path& one, const std::filesystem::path& other);

} // namespace reeve
