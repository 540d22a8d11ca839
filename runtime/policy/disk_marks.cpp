#include "runtime/policy/disk_marks.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>

namespace reeve {

std::uint64_t free_space_kept(std::uint64_t total, disk_use use) {
  constexpr std::uint64_t least_floor = 16 * limits::megabyte;
  constexpr std::uint64_t highest_floor = 1024 * limits::megabyte;
  const auto floor = std::clamp(total / 10, std::min(least_floor, total / 4), highest_floor);
  return use == disk_use::any ? 0 : floor >> static_cast<unsigned>(use);
}

std::uint64_t most_stored_by_run(std::uint64_t total) {
  constexpr std::uint64_t most = limits::megabyte * 1024 * 10;
  return total == 0 ? most : std::min(most, total / 2);
}

} // namespace reeve
