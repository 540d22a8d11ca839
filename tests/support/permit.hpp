#pragma once

#include "runtime/policy/gate.hpp"

namespace reeve::testing {

/// What the gate gives for a free read, where no rule applies.
inline permit permit_for(call request, duration timeout) {
  return gate::issue(std::get<gate::clearance>(gate::judge({}, {}, {})), no_money(),
                     std::move(request), timeout);
}

} // namespace reeve::testing
