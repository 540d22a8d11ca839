#pragma once

#include "runtime/calls/call.hpp"
#include "runtime/policy/permit.hpp"

#include <functional>
#include <string>

namespace reeve {

/// Carries out calls. Every method is safe on any thread and returns at once, and requests are
/// taken in the order they were made.
class performer {
public:
  virtual ~performer() = default;

  /// Makes one attempt, and calls `done` exactly once, on the performer's own thread.
  virtual void perform(std::string group, permit allowed,
                       std::function<void(call_outcome)> done) = 0;

  /// Closes the group's calls. Each ends as `aborted`, or as `not_sent` if it had not left.
  virtual void abort(std::string group) = 0;
};

} // namespace reeve
