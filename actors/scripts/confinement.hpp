#pragma once

#include "runtime/base/result.hpp"

#include <optional>

namespace reeve::scripts {

/// A worker's one descriptor, which leads to the server.
inline constexpr int worker_channel = 0;

/// Makes the calling process the first to go when memory runs out, and with `is_background` the
/// last to get a core. Neither can be undone.
void lower_standing(bool is_background);

/// From here on the process can only compute, use `worker_channel`, and map `more_memory` bytes
/// beyond what it has. It needs no privilege and no namespace. After a fault it must run no script.
[[nodiscard]] std::optional<fault> confine_process(std::size_t more_memory);

} // namespace reeve::scripts
