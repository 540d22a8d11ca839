#pragma once

#include "runtime/expression/path.hpp"

#include <memory>

namespace reeve {

/// Stands for a hidden value, as `hidden_credential` does in definitions.
inline constexpr std::string_view mask_text = "********";

/// A scope that may give masks in place of values.
class masking_scope : public scope {
public:
  [[nodiscard]] virtual bool gives_masks() const = 0;
  /// The true values, if this scope gives masks and the path reaches one; otherwise null.
  [[nodiscard]] virtual std::unique_ptr<scope> truth_behind(const path& wanted) const = 0;
};

} // namespace reeve
