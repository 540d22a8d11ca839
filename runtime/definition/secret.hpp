#pragma once

#include "runtime/definition/document.hpp"

#include <optional>
#include <string>

namespace reeve {

struct secret_definition {
  std::string name;
  std::optional<std::string> value; ///< None keeps the stored value.
  bool shared = false;
};

/// If `name` is not empty, the document's `name` must be that, or absent.
result<secret_definition, findings> read_secret(const document& source, std::string_view name);

} // namespace reeve
