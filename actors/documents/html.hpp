#pragma once

#include "runtime/documents/element.hpp"

namespace reeve::documents {

/// Gives the `html` element of the tree that a browser would make of the text, with Gumbo.
element read_html(std::string_view text);

} // namespace reeve::documents
