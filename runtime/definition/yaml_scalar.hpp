#pragma once

#include "runtime/base/json.hpp"

#include <string_view>

namespace reeve::reading {

/// Types a scalar by YAML 1.2's core schema. `tag` is yaml-cpp's: `?` if plain, `!` if quoted.
result<json::value> type_scalar(std::string_view tag, std::string_view text);

/// Why a node may not have this tag; empty if it may.
std::string tag_fault(std::string_view tag);

} // namespace reeve::reading
