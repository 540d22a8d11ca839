#pragma once

#include "runtime/policy/guardrails.hpp"
#include "runtime/workspace/directory.hpp"

namespace reeve {

struct recognition {
  action_facts facts; ///< Its arguments are not masked yet.
  money cost = 0;
  bool idempotent = false;

  /// The first name that is a tool's, or null.
  [[nodiscard]] const action_name* tool() const;
};

/// Holds a request that names no tool against every connector, so that it is subject to the rules
/// of whatever it reaches. `body` is the body as a value, or null if only its bytes are known.
recognition recognise_request(const workspace_view& workspace, const http_request& request,
                              json::value body);

} // namespace reeve
