#pragma once

#include "runtime/expression/path.hpp"

namespace reeve {

/// A value that takes the place of the one at a path without `[*]`.
struct replacement {
  path place;
  json::value value;
  std::optional<json::value> masked; ///< What people see of `value`, if any of it is hidden.
};

/// Changes nothing if `whole` has no such place.
void replace_in(json::value& whole, const replacement& change, bool is_masked = false);

} // namespace reeve
