#pragma once

#include "runtime/expression/verdict.hpp"

#include <functional>

namespace reeve {

/// Says whether an ordering test of this path is unknown, and not false, when it is missing or
/// null.
using path_demand = std::function<bool(const path&)>;

/// Holds a filter against every way in which a service may read the data: each value as it is
/// written and folded, each element of a list alone, and each key in any letter case. Gives the
/// first reading's verdict that is not `no`. An `unknown` with no test had too many readings.
verdict match_loosely(const filter& tests, const scope& data, const path_demand& is_required);

} // namespace reeve
