#pragma once

#include "runtime/base/json.hpp"
#include "runtime/documents/element.hpp"

namespace reeve::documents {

/// `wanted` is the `select` of a `parse` step, which has been checked: under each name a selector,
/// or `{css, attribute, one, select}`. `root` is the page's `html`.
json::object select_from(const element& root, const json::object& wanted);

} // namespace reeve::documents
