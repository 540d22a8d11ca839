#pragma once

#include "runtime/base/result.hpp"

#include <cstddef>
#include <string_view>

namespace reeve {

/// Reads a size such as `1GB`, `512 MiB` or `1.5G`. Each unit is 1,024 of the one before.
result<std::size_t> parse_memory_limit(std::string_view text);

/// Three quarters of what the machine has, or of the lowest limit of this process's control groups.
/// The rest is for sandboxes, MCP servers and the kernel's caches.
std::size_t default_memory_limit();

} // namespace reeve
