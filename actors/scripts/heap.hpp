#pragma once

#include "actors/scripts/snapshot.hpp"

#include <array>
#include <functional>
#include <map>

namespace reeve::scripts {

/// Thrown by an allocation that does not fit.
struct heap_full {};

/// All the memory of a JavaScript engine, in one region. Since the engine has no other state,
/// rolling the region back undoes whatever a script did, even if it was stopped halfway through a
/// change.
class heap {
public:
  /// `on_growth` runs once in every few dozen kilobytes, and may throw.
  heap(std::size_t capacity, bool tracks_writes, std::function<void()> on_growth);

  void* allocate(std::size_t size);
  void* resize(void* block, std::size_t size);
  void release(void* block);
  static std::size_t size_of(const void* block);

  /// Makes the present state the one that `roll_back` returns to. The first is also the base.
  void commit();
  /// False if too much has changed. `return_to_base` must then follow.
  [[nodiscard]] bool roll_back(duration worked);
  void return_to_base();

  /// Bytes above the base.
  void set_limit(std::size_t bytes);
  [[nodiscard]] std::size_t committed_bytes() const { return floor_ - base_.size(); }
  [[nodiscard]] std::size_t used_bytes() const { return top_; }
  /// About how much is resident between tasks.
  [[nodiscard]] std::size_t footprint() const { return touched_ + snapshot_.saved_bytes(); }

private:
  static constexpr std::size_t size_classes = 64;

  std::byte* take_span(std::size_t size);
  void give_span(std::size_t offset, std::size_t size);
  void raise_top(std::size_t top);
  void start_afresh();

  mapped_region region_;
  snapshot snapshot_;
  std::function<void()> on_growth_;
  std::vector<std::byte> base_;
  // These four are offsets. What is committed lies below the floor.
  std::size_t floor_ = 0;
  std::size_t top_ = 0;
  std::size_t touched_ = 0;
  std::size_t ceiling_;
  std::byte* next_ = nullptr; ///< In the span that small blocks are cut from.
  std::byte* end_ = nullptr;
  std::array<void*, size_classes> free_blocks_{};
  std::map<std::size_t, std::size_t> free_spans_; ///< Sizes by offset.
};

} // namespace reeve::scripts
