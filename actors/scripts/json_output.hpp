#pragma once

#include "actors/scripts/realm.hpp"

namespace reeve::scripts {

/// JSON cannot hold some part of the result. The message says which, and what to write instead.
struct unfit_result {
  std::string message;
};
struct result_too_deep {};
struct result_too_large {};

/// Compact JSON that says exactly what `value` holds, or else one of the exceptions above. It may
/// run the script's getters and `toJSON` methods.
std::string write_result(const realm& home, JSValue value, std::size_t most_bytes);

} // namespace reeve::scripts
