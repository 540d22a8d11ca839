#pragma once

#include "runtime/expression/path.hpp"

#include <memory>

namespace reeve {

/// Stands for a hidden value, in what people and models see.
inline constexpr std::string_view mask_text = "********";

/// A scope that may give masks in place of values.
class masking_scope : public scope {
public:
  /// The true values, if this scope gives masks and the path reaches one; otherwise null.
  [[nodiscard]] virtual std::unique_ptr<scope> truth_behind(const path& wanted) const = 0;
};

} // namespace reeve
