#pragma once

#include "runtime/expression/path.hpp"

#include <span>

/// Following a path a part at a time.
namespace reeve {

using segment_span = std::span<const path::segment>;

/// One name or position down from `parent`, or null. `commits.0` reads as `commits[0]`.
const json::value* child_of(const json::value& parent, const path::segment& segment);
/// Every value that the segments reach from `top`.
std::vector<const json::value*> find_below(const json::value& top, segment_span ahead);
/// If the path ends in `length`: the lengths of the lists and texts before that.
json::array lengths_at(const path& wanted, const scope& data);
/// Whether the path is missing, or with `[*]` is missing in some element. An empty list has no gap.
bool has_gap(const path& wanted, const scope& data);

} // namespace reeve
