#pragma once

#include "runtime/base/json.hpp"
#include "runtime/documents/element.hpp"

namespace reeve::documents {

/// RSS 0.9 to 2.0 and Atom, in one shape: `{title, link, description, items}`.
json::value value_of_feed(const element& root);

} // namespace reeve::documents
