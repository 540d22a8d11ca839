#pragma once

#include "runtime/base/limits.hpp"
#include "runtime/calls/call_needs.hpp"
#include "runtime/policy/address_guard.hpp"

#include <filesystem>
#include <vector>

namespace reeve {

/// Each limit applies to one command together with the processes that it starts.
struct sandbox_limits {
  std::size_t memory_bytes = 2048 * limits::megabyte; ///< Files in /tmp and /dev/shm count.
  std::size_t processes = 512;                        ///< Threads count.
  std::size_t output_bytes = 4 * limits::megabyte;    ///< Of both streams together.
  /// A running command is stopped when less than this is free, because the store needs the space.
  std::size_t free_disk_bytes = 256 * limits::megabyte;
};

struct sandbox_options {
  /// For working directories and Libraries. It is made when it is first needed.
  std::filesystem::path folder;
  /// The server's own folders and files, the data folder first. No MCP server or sandbox sees them,
  /// even if they lie within its system. `folder` need not be named.
  std::vector<std::filesystem::path> hidden;
  /// Shown read-only beside /usr, such as a toolchain under /opt.
  std::vector<std::filesystem::path> extra_system;
  std::vector<allowed_host> allowed; ///< The `--allow-host` values.
  sandbox_limits limits;
  /// Runs wait for their share of these in `call_pools`. Further commands are queued until their
  /// timeout.
  std::size_t at_once = sandboxes_at_once;
};

} // namespace reeve
