#pragma once

#include "runtime/model/call.hpp"

#include <utility>

namespace reeve {

/// Permission to make one attempt at a call. Only the gate can construct one, and an executor
/// accepts nothing else, so no step kind can skip guardrails, approvals or budgets.
class permit {
public:
  [[nodiscard]] const call& request() const { return request_; }
  /// Saves copying a large body.
  [[nodiscard]] call take_request() { return std::move(request_); }
  [[nodiscard]] duration timeout() const { return timeout_; }

private:
  friend class gate;
  permit(call request, duration timeout) : request_(std::move(request)), timeout_(timeout) {}

  call request_;
  duration timeout_;
};

} // namespace reeve
