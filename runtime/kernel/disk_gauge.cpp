#include "runtime/kernel/disk_gauge.hpp"

#include "runtime/base/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {

void disk_gauge::measure_with(std::function<disk_space()> probe) {
  probe_ = std::move(probe);
  measure();
}

disk_space disk_gauge::measure() {
  if (!probe_)
    return {};
  // Without the lock an older measurement could overwrite a newer one.
  const std::lock_guard lock{measuring_};
  const auto found = probe_();
  free_ = found.free;
  total_ = found.total;
  return found;
}

bool disk_gauge::has_room_for(disk_use use, std::uint64_t bytes) const {
  if (has_failed_)
    return false;
  const std::uint64_t total = total_;
  if (total == 0)
    return true;
  const auto needed = free_space_kept(total, use) + promised_ + bytes;
  // While all work is refused no commit measures the disk, so a refusal looks at it first.
  return free_ >= needed || probe_().free >= needed;
}

void disk_gauge::require_room_for(disk_use use, std::uint64_t bytes) const {
  if (!has_room_for(use, bytes))
    throw no_room{why_no_room(use, bytes), bytes};
}

std::shared_ptr<void> disk_gauge::claim(disk_use use, std::uint64_t bytes) {
  const std::lock_guard lock{claiming_};
  measure();
  require_room_for(use, bytes);
  begin_write(bytes);
  return {this, [bytes](disk_gauge* self) {
            self->measure();
            self->end_write(bytes);
          }};
}

void disk_gauge::fail_write_of(std::uint64_t bytes) {
  note_failed_write();
  throw no_room{why_no_room(disk_use::any, bytes), bytes};
}

std::string disk_gauge::why_no_room(disk_use use, std::uint64_t bytes) const {
  constexpr std::string_view advice =
      "Delete automations, threads or Library files, set `retention`, or have the operator add "
      "space";
  if (has_failed_)
    return fmt::format("The server's disk is full: a write has just failed. {}.", advice);
  const auto [free, total] = last_measured();
  const auto left = free - std::min<std::uint64_t>(free, promised_);
  return fmt::format(
      "The server's disk is nearly full: {} MB are free, {}and {} MB must stay "
      "free. {}.",
      left / limits::megabyte,
      bytes < limits::megabyte ? "" : fmt::format("this needs {} MB, ", bytes / limits::megabyte),
      free_space_kept(total, use) / limits::megabyte, advice);
}

} // namespace reeve
