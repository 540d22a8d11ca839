#pragma once

#include "runtime/policy/disk_marks.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace reeve {

/// The free space of one file system as it was last measured, less what is about to be written.
/// Safe on any thread. Only `measure` and `claim` block.
class disk_gauge {
public:
  /// Call it before any other thread has the gauge. Without it, any write seems to fit.
  void measure_with(std::function<disk_space()> probe);

  disk_space measure();
  [[nodiscard]] disk_space last_measured() const { return {free_, total_}; }

  [[nodiscard]] bool has_room_for(disk_use use, std::uint64_t bytes = 0) const;
  /// Throws `no_room` unless it has.
  void require_room_for(disk_use use, std::uint64_t bytes = 0) const;
  /// Measures anew, and counts the bytes as taken while the result lives. Throws `no_room`.
  [[nodiscard]] std::shared_ptr<void> claim(disk_use use, std::uint64_t bytes);

  /// Count the rows that wait for their commit.
  void begin_write(std::uint64_t bytes) { promised_ += bytes; }
  void end_write(std::uint64_t bytes) { promised_ -= bytes; }

  /// A write failed for lack of room that no measurement showed: on PostgreSQL, or under a quota.
  /// The disk then counts as full until that has been forgotten.
  void note_failed_write() { has_failed_ = true; }
  /// Notes that, and throws `no_room`.
  [[noreturn]] void fail_write_of(std::uint64_t bytes);
  void forget_failed_write() { has_failed_ = false; }
  [[nodiscard]] bool has_failed_write() const { return has_failed_; }

private:
  [[nodiscard]] std::string why_no_room(disk_use use, std::uint64_t bytes) const;

  std::function<disk_space()> probe_;
  std::mutex measuring_;
  std::mutex claiming_;
  std::atomic<std::uint64_t> free_{0};
  std::atomic<std::uint64_t> total_{0};
  std::atomic<std::uint64_t> promised_{0};
  std::atomic<bool> has_failed_{false};
};

} // namespace reeve
