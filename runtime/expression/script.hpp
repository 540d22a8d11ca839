#pragma once

#include "runtime/expression/path.hpp"

#include <memory>

namespace reeve {

/// A piece of JavaScript in a definition. The server only scans it, and a worker runs it.
struct script {
  enum class form : std::uint8_t {
    expression, ///< What stands in `{{= }}`.
    body,       ///< Of a function, as in a `code` step.
    document,   ///< No JavaScript: JSON that says how to read or write the task's one input.
  };

  form written_as = form::expression;
  std::string source;
  std::string digest; ///< Of the two above, so that a worker can keep it compiled.
};

using script_ptr = std::shared_ptr<const script>;

} // namespace reeve
