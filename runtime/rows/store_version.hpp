#pragma once

#include <cstdint>

namespace reeve {

/// Raised when a release writes something that older ones must not read.
inline constexpr std::uint64_t store_version = 2;

} // namespace reeve
