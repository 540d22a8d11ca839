#include "tools/reeve/server/memory_limit.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

namespace reeve {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t least_limit = 256 * limits::megabyte;

/// Lowers `bytes` to the limit of the group, and to those of the groups above it. A file that is
/// missing, or that says `max`, sets none.
void lower_to_group(std::size_t& bytes, const fs::path& root, fs::path group, const char* file) {
  for (;; group = group.parent_path()) {
    if (std::size_t limit = 0; std::ifstream{root / group / file} >> limit)
      bytes = std::min(bytes, limit);
    if (group.empty())
      return;
  }
}

} // namespace

result<std::size_t> parse_memory_limit(std::string_view text) {
  static const RE2 size{R"((\d{1,9}(?:\.\d+)?) ?([mgt])(?:i?b?))"};
  double count = 0;
  std::string unit;
  if (!RE2::FullMatch(to_lower(trim(text)), size, &count, &unit))
    return fault{fmt::format("write a size with its unit, such as 512MB or 2GB, not \"{}\"", text)};
  const auto megabytes = count * std::pow(1024.0, std::string_view{"mgt"}.find(unit));
  const auto bytes = static_cast<std::size_t>(std::min(megabytes, 1e9) * limits::megabyte);
  if (bytes < least_limit)
    return fault{fmt::format("Reeve needs at least {} MB", least_limit / limits::megabyte)};
  return bytes;
}

std::size_t default_memory_limit() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups{"/proc/self/cgroup"};
  // Each line is `NUMBER:CONTROLLERS:/PATH`, and version 2 names no controller.
  static const RE2 line_form{R"(\d+:([^:]*):/(.*))"};
  for (std::string line, controllers, group; std::getline(groups, line);) {
    if (!RE2::FullMatch(line, line_form, &controllers, &group))
      continue;
    if (controllers.empty())
      lower_to_group(bytes, "/sys/fs/cgroup", group, "memory.max");
    else if (controllers == "memory")
      lower_to_group(bytes, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
  }
  return bytes / 4 * 3;
}

} // namespace reeve
