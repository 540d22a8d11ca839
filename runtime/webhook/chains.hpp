#pragma once

#include "runtime/base/headers.hpp"
#include "runtime/base/json.hpp"

#include <cstdint>
#include <optional>

/// A run's events and requests may start further runs. Each says how deep in such a chain it is, so
/// that a circle ends.
namespace reeve {

inline constexpr std::uint32_t deepest_chain = 8;

/// For a request of a run at `depth`. A step that gives the header itself has the last word.
void add_depth_header(header_list& headers, std::uint32_t depth);

/// Both are zero for what does not come from Reeve.
std::uint32_t depth_of_request(const header_list& headers);
std::uint32_t depth_of_event(const json::value& payload);

/// Why no run starts at that depth, if none does.
std::optional<std::string> why_too_deep(std::uint32_t depth);

} // namespace reeve
