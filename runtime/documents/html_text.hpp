#pragma once

#include "runtime/documents/element.hpp"

namespace reeve::documents {

/// What a reader sees of the element: a line for each block, and tabs between a table's cells.
/// Scripts, styles and hidden parts inside it are left out.
std::string readable_text(const element& source);

} // namespace reeve::documents
