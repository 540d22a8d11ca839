#pragma once

#include "runtime/base/json.hpp"

namespace reeve {

/// As `parse_json`, but a key that an object has several times holds the list of all its values.
result<json::value> parse_json_with_repeats(std::string_view text);

} // namespace reeve
