#pragma once

#include "runtime/expression/filter.hpp"

namespace reeve {

/// As `filter::matches`, but a number or truth value and the text that spells it are the same, as
/// they are in a path, a query or a form. Each value is read as the type that it is compared with.
bool matches_loosely(const filter& tests, const scope& data);

} // namespace reeve
