#pragma once

#include "runtime/base/json.hpp"

#include <optional>

namespace reeve {

/// A value as steps use it, and as people and models see it.
struct guarded_value {
  json::value value;
  std::optional<json::value> masked; ///< None if nothing in it is hidden.
  /// It comes from a run whose hidden values this one may not have, so `value` is masked too.
  bool is_withheld = false;

  [[nodiscard]] const json::value& shown() const { return masked ? *masked : value; }
};

} // namespace reeve
