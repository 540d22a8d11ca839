#pragma once

#include "runtime/policy/action_class.hpp"
#include "runtime/policy/permit.hpp"

#include <string>
#include <variant>

namespace reeve {

/// What a step wants to do, and what people have said about it.
struct proposal {
  action_class harm = action_class::read;
  /// The step has an `approval`.
  bool needs_approval = false;
  /// Stands for the action exactly as an approver would see it now.
  std::string fingerprint;
  /// The fingerprint that a person approved, if any.
  std::string approved_fingerprint;
  /// A person approved an `each` around the step.
  bool covered = false;
};

/// The one place where a step gets leave to act. It is asked again after an approval, and before
/// each attempt.
class gate {
public:
  struct pass {};
  struct ask {
    std::string why; ///< Empty if the step's own `approval` is the reason.
  };
  struct deny {
    std::string why;
  };

  /// `autonomy` is the automation's as of today, whichever version the run began with.
  explicit gate(const autonomy_levels& autonomy) : autonomy_(autonomy) {}

  /// For a step that makes no call.
  [[nodiscard]] static std::variant<pass, ask> judge(const proposal& wanted);
  [[nodiscard]] std::variant<permit, ask, deny> judge(const proposal& wanted, call request,
                                                      duration timeout) const;

private:
  autonomy_levels autonomy_;
};

} // namespace reeve
