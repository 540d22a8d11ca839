#pragma once

#include "runtime/base/limits.hpp"
#include "runtime/base/time.hpp"

#include <string>

namespace reeve::scripts {

/// For one task, with its inputs.
inline constexpr std::size_t task_memory = 256 * limits::megabyte;
inline constexpr std::size_t stack_bytes = 6 * limits::megabyte;
/// The results of one job together.
inline constexpr std::size_t job_result_bytes = 64 * limits::megabyte;
/// Up to this, a job's results are small: it may work ahead, and they count against no share.
inline constexpr std::size_t small_result_bytes = limits::megabyte / 4;
/// A smaller input is cheaper to send and parse again than to keep.
inline constexpr std::size_t least_kept_bytes = 2048;

inline constexpr std::size_t log_lines = 100;
inline constexpr std::size_t log_line_bytes = 8192;
inline constexpr std::size_t log_bytes = 65536;
inline constexpr std::size_t message_characters = 2000;

/// How much JSON text, in or out, goes with a heap of this size.
constexpr std::size_t text_bytes_for(std::size_t memory) {
  return memory / 4;
}

/// A worker for documents has no heap of its own, and may use all that it counts for.
constexpr std::size_t document_memory_for(std::size_t memory) {
  return 2 * memory;
}

std::string describe_time_limit(duration limit, std::string_view subject = "the script");
std::string describe_memory_limit();

/// Of the calling thread, from any start. Safe in a signal handler.
duration thread_cpu_time();

} // namespace reeve::scripts
