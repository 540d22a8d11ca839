#pragma once

#include "runtime/base/json.hpp"
#include "runtime/documents/element.hpp"

#include <span>

namespace reeve::documents {

/// An element with nothing but text is that text. Any other is an object of `@attribute`, its
/// children by name, and `#text`. A name that repeats, or is among `lists`, holds a list.
json::value value_of_xml(const element& source, std::span<const std::string> lists = {});

/// Adds `source` to the members of its parent, by that rule.
void add_xml_member(json::object& parent, const element& source,
                    std::span<const std::string> lists = {});

} // namespace reeve::documents
