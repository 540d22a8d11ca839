#include "actors/memory.hpp"

#include <unistd.h>

#include <fstream>

/// jemalloc's. It is null in a binary that has another allocator.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, std::size_t* old_size,
                                     void* new_value, std::size_t new_size);

namespace reeve {
namespace {

const volatile std::uint64_t* counter_of_thread(const char* name) {
  static const std::uint64_t nothing = 0;
  const std::uint64_t* counter = &nothing;
  auto size = sizeof counter;
  if (mallctl != nullptr)
    mallctl(name, static_cast<void*>(&counter), &size, nullptr, 0);
  return counter;
}

} // namespace

std::int64_t memory_taken_by_thread() {
  thread_local const auto* const allocated = counter_of_thread("thread.allocatedp");
  thread_local const auto* const freed = counter_of_thread("thread.deallocatedp");
  return static_cast<std::int64_t>(*allocated - *freed);
}

std::size_t resident_memory() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

bool is_near_limit(std::size_t limit) {
  // Most of what a sanitizer's build holds is the sanitizer's own.
  return mallctl != nullptr && resident_memory() > limit / 10 * 9;
}

void release_free_memory() {
  // That number stands for all arenas.
  if (mallctl != nullptr)
    mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0);
}

} // namespace reeve
