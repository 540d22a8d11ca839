#pragma once

#include <string_view>
#include <vector>

namespace reeve {

/// The parts of `text` that belong in blobs, in order. None if it is shorter than `least`, and
/// otherwise hardly `least` bytes are left outside them.
///
/// In JSON they are the deepest values of that size which leave so little round them. The choice
/// within a value does not depend on what surrounds it. Any other text gives one part, which lacks
/// only its first two bytes.
std::vector<std::string_view> large_members(std::string_view text, std::size_t least);

} // namespace reeve
