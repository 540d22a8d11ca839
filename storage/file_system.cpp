#include "storage/file_system.hpp"

#include <sys/stat.h>

namespace reeve {
namespace {

namespace fs = std::filesystem;

fs::path nearest_existing(const fs::path& folder) {
  std::error_code ignored;
  auto at = fs::absolute(folder, ignored);
  while (!fs::exists(at, ignored) && at.has_relative_path())
    at = at.parent_path();
  return at;
}

dev_t device_at(const fs::path& folder) {
  struct stat about {};
  ::stat(nearest_existing(folder).c_str(), &about);
  return about.st_dev;
}

} // namespace

disk_space space_at(const fs::path& folder) {
  std::error_code error;
  auto found = fs::space(folder, error);
  if (error)
    found = fs::space(nearest_existing(folder), error);
  return error ? disk_space{} : disk_space{found.available, found.capacity};
}

bool on_same_file_system(const fs::path& one, const fs::path& other) {
  return device_at(one) == device_at(other);
}

} // namespace reeve
