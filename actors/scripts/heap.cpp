#include "actors/scripts/heap.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace reeve::scripts {
namespace {

/// A block starts with its size. That leaves the rest aligned to eight, which is all QuickJS needs.
constexpr std::size_t header_bytes = sizeof(std::size_t);
constexpr std::size_t largest_small_block = 16384;
constexpr std::size_t span_for_small_blocks = 4 * largest_small_block;

struct size_class {
  std::size_t index;
  std::size_t size;
};

/// Steps of 16 bytes up to 512, and then four steps for each doubling.
size_class class_for(std::size_t size) {
  if (size <= 512)
    return {(size + 15) / 16, (size + 15) / 16 * 16};
  const auto shift = static_cast<std::size_t>(std::bit_width(size - 1)) - 3;
  const auto steps = ((size - 1) >> shift) + 1;
  return {32 + (shift - 7) * 4 + (steps - 4), steps << shift};
}

std::size_t round_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

void* with_header(std::byte* start, std::size_t size) {
  std::memcpy(start, &size, header_bytes);
  return start + header_bytes;
}

} // namespace

heap::heap(std::size_t capacity, bool tracks_writes, std::function<void()> on_growth)
    : region_(capacity), snapshot_(region_, tracks_writes), on_growth_(std::move(on_growth)),
      ceiling_(capacity) {}

void* heap::allocate(std::size_t size) {
  if (size > region_.size())
    throw heap_full{};
  size += header_bytes;
  if (size > largest_small_block) {
    size = round_up(size, 16);
    return with_header(take_span(size), size);
  }
  const auto fit = class_for(size);
  if (void* block = free_blocks_[fit.index]) {
    std::memcpy(static_cast<void*>(&free_blocks_[fit.index]), block, sizeof block);
    return block;
  }
  if (static_cast<std::size_t>(end_ - next_) < fit.size) {
    next_ = take_span(span_for_small_blocks);
    end_ = next_ + span_for_small_blocks;
  }
  return with_header(std::exchange(next_, next_ + fit.size), fit.size);
}

void* heap::resize(void* block, std::size_t size) {
  const auto had = size_of(block);
  if (size <= had && size >= had / 2)
    return block;
  auto* start = static_cast<std::byte*>(block) - header_bytes;
  const auto offset = static_cast<std::size_t>(start - region_.data());
  if (size > had && size <= region_.size() && had > largest_small_block && offset >= floor_ &&
      offset + header_bytes + had == top_) {
    const auto whole = round_up(size + header_bytes, 16);
    raise_top(offset + whole);
    return with_header(start, whole);
  }
  void* moved = allocate(size);
  std::memcpy(moved, block, std::min(had, size));
  release(block);
  return moved;
}

void heap::release(void* block) {
  const auto size = size_of(block) + header_bytes;
  const auto offset =
      static_cast<std::size_t>(static_cast<std::byte*>(block) - region_.data()) - header_bytes;
  // Using it again would only give the snapshot more to save.
  if (offset < floor_)
    return;
  if (size > largest_small_block) {
    give_span(offset, size);
    return;
  }
  auto& first = free_blocks_[class_for(size).index];
  std::memcpy(block, static_cast<const void*>(&first), sizeof first);
  first = block;
}

std::size_t heap::size_of(const void* block) {
  std::size_t size = 0;
  std::memcpy(&size, static_cast<const std::byte*>(block) - header_bytes, header_bytes);
  return size - header_bytes;
}

void heap::commit() {
  if (end_ == region_.data() + top_)
    top_ = static_cast<std::size_t>(next_ - region_.data());
  raise_top(round_up(top_, snapshot_.page_size()));
  floor_ = top_;
  if (base_.empty())
    base_.assign(region_.data(), region_.data() + floor_);
  snapshot_.take(floor_);
  start_afresh();
}

bool heap::roll_back(duration worked) {
  start_afresh();
  return snapshot_.roll_back(worked);
}

void heap::return_to_base() {
  snapshot_.drop();
  std::ranges::copy(base_, region_.data());
  floor_ = base_.size();
  snapshot_.take(floor_);
  start_afresh();
}

void heap::set_limit(std::size_t bytes) {
  ceiling_ = std::min(base_.size() + bytes, region_.size() - 2 * span_for_small_blocks);
}

std::byte* heap::take_span(std::size_t size) {
  on_growth_();
  const auto found =
      std::ranges::find_if(free_spans_, [size](const auto& span) { return span.second >= size; });
  if (found == free_spans_.end()) {
    raise_top(top_ + size);
    return region_.data() + top_ - size;
  }
  const auto [offset, had] = *found;
  free_spans_.erase(found);
  if (had > size)
    free_spans_.emplace(offset + size, had - size);
  return region_.data() + offset;
}

void heap::give_span(std::size_t offset, std::size_t size) {
  auto after = free_spans_.lower_bound(offset);
  if (after != free_spans_.end() && after->first == offset + size) {
    size += after->second;
    after = free_spans_.erase(after);
  }
  if (after != free_spans_.begin()) {
    if (const auto before = std::prev(after); before->first + before->second == offset) {
      offset = before->first;
      size += before->second;
      free_spans_.erase(before);
    }
  }
  if (offset + size == top_)
    top_ = offset;
  else
    free_spans_.emplace(offset, size);
}

void heap::raise_top(std::size_t top) {
  if (top > ceiling_)
    throw heap_full{};
  top_ = top;
  touched_ = std::max(touched_, top);
}

void heap::start_afresh() {
  free_blocks_.fill(nullptr);
  free_spans_.clear();
  top_ = floor_ + span_for_small_blocks;
  next_ = region_.data() + floor_;
  end_ = region_.data() + top_;
  if (const auto warm = floor_ + 2 * limits::megabyte; touched_ > warm) {
    region_.release_from(warm);
    touched_ = warm;
  }
}

} // namespace reeve::scripts
