#pragma once

#include "runtime/base/time.hpp"

namespace reeve {

/// A clock that is set back by up to this much is waited for. By more, it was wrong.
inline constexpr duration clock_slack = std::chrono::hours{1};

/// Whether the clock showed `seen` by mistake, given that it now shows `now`.
constexpr bool is_far_ahead(instant seen, instant now) {
  return seen > now + clock_slack;
}

} // namespace reeve
