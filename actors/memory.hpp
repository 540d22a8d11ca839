#pragma once

#include <cstddef>
#include <cstdint>

/// What the allocator and the kernel say of this process's memory. A build with a sanitizer has
/// another allocator, which counts nothing and gives nothing back.
namespace reeve {

/// Bytes that the calling thread has allocated, less those that it has freed.
std::int64_t memory_taken_by_thread();

std::size_t resident_memory();
/// Whether nine tenths of `limit` are resident.
bool is_near_limit(std::size_t limit);

/// Gives the pages that are free back to the system, which the allocator would do only slowly.
void release_free_memory();

} // namespace reeve
