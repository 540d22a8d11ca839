#pragma once

#include "runtime/base/json.hpp"

#include <string>

namespace reeve {

struct excerpt {
  std::string text; ///< Always whole JSON.
  bool shortened = false;
};

/// `value` for a model to read, with secret-looking fields redacted, in at most `max_bytes` (or a
/// few bytes, if that is less). Long texts and lists give way first, then links, then depth; each
/// cut is marked with an ellipsis.
excerpt make_excerpt(const json::value& value, std::size_t max_bytes);

} // namespace reeve
