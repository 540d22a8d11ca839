#pragma once

#include "runtime/base/time.hpp"

#include <csignal>
#include <cstddef>
#include <vector>

namespace reeve::scripts {

/// Address space that takes memory only where it is written.
class mapped_region {
public:
  explicit mapped_region(std::size_t size);
  ~mapped_region();
  mapped_region(const mapped_region&) = delete;
  mapped_region& operator=(const mapped_region&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Gives the pages from this offset on back to the system.
  void release_from(std::size_t offset) const;

private:
  std::byte* data_;
  std::size_t size_;
};

/// Puts the start of a region back as it once was.
///
/// With `tracks_writes` the region is write-protected, and a page is saved when it is first
/// written, so rolling back costs only what was touched. That takes over SIGSEGV, so it is for one
/// snapshot in a process of its own. Otherwise every page is copied each time.
class snapshot {
public:
  snapshot(const mapped_region& region, bool tracks_writes);
  ~snapshot();
  snapshot(const snapshot&) = delete;
  snapshot& operator=(const snapshot&) = delete;

  /// Remembers the first `length` bytes, which must be whole pages.
  void take(std::size_t length);
  /// `worked` is how long the changes took to make. False if they were too many to save; the region
  /// then keeps them.
  [[nodiscard]] bool roll_back(duration worked);
  /// Remembers nothing, and lets every page be written.
  void drop();

  [[nodiscard]] std::size_t page_size() const { return page_size_; }
  [[nodiscard]] std::size_t saved_bytes() const { return saved_.size() * page_size_; }

private:
  static void on_fault(int signal, siginfo_t* fault, void* context);
  void open_around(std::size_t page);
  void save(std::size_t first, std::size_t end);
  void forget_pages();
  void protect(std::size_t first, std::size_t end, int access) const;

  const mapped_region& region_;
  bool tracks_writes_;
  std::size_t page_size_;
  mapped_region copies_; ///< In the order of `saved_`.
  std::vector<std::size_t> saved_;
  std::vector<bool> is_saved_;
  std::size_t pages_ = 0;
  std::size_t faults_ = 0; ///< Since the last roll-back.
  std::size_t roll_backs_ = 0;
  std::chrono::nanoseconds wasted_{};
  bool has_overflowed_ = false;
};

} // namespace reeve::scripts
