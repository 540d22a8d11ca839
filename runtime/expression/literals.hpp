#pragma once

#include "runtime/expression/filter.hpp"

namespace reeve {

/// The texts that a filter holds the path `subject` to be or not to be, by `==`, `!=` or `in`.
std::vector<std::string> texts_compared_with(const filter& tests, std::string_view subject);

/// The paths that the filter tests, less each that is at or below the path of an `exists` test.
std::vector<path> required_paths(const filter& tests);

} // namespace reeve
