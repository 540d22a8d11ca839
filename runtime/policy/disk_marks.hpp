#pragma once

#include "runtime/base/time.hpp"
#include "runtime/base/work.hpp"

#include <cstdint>
#include <string>

namespace reeve {

/// Of one file system, in bytes.
struct disk_space {
  std::uint64_t free = 0;
  std::uint64_t total = 0; ///< Zero if it is not known, as of PostgreSQL's disk.
};

/// What a write is for. As a disk fills, these stop in their order.
enum class disk_use : std::uint8_t {
  new_work,
  next_step,   ///< Of a run that is at work.
  large_write, ///< Such as the result of a call that is in flight.
  any,         ///< What people need in order to make room, and small writes.
};

/// A tick or a check that finds no room for new work is put off this long.
inline constexpr duration pause_for_room = std::chrono::seconds{5};

/// How much must stay free after a write, on a file system of that size.
std::uint64_t free_space_kept(std::uint64_t total, disk_use use);

/// The most that one run may store.
std::uint64_t most_stored_by_run(std::uint64_t total);

/// A disk has no room for a write just now. Nothing was written, and it may fit later.
class no_room : public resource_limit {
public:
  no_room(const std::string& why, std::uint64_t wanted) : resource_limit(why), bytes(wanted) {}

  std::uint64_t bytes;
};

} // namespace reeve
