#pragma once

#include "runtime/run/run_scope.hpp"

namespace reeve {

/// A key that tells things apart, such as that of `state`, `once_by` or `idempotency_key`.
struct rendered_key {
  std::string text;
  std::string shown;
};

/// A part that is null or blank is a fault, since all who lack that value would share one key.
result<rendered_key> render_key(const run_scope& data, const value_template& source);

/// Why the text cannot be a key, if it cannot.
std::optional<fault> check_key(std::string_view text);

} // namespace reeve
