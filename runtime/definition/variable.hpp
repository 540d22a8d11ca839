#pragma once

#include "runtime/definition/field.hpp"

namespace reeve {

struct variable_definition {
  std::string name;
  json::value value;
};

/// If `name` is not empty, the document's `name` must be that, or absent.
result<checked<variable_definition>, diagnostics> read_variable(const document& source,
                                                                std::string_view name);

namespace reading {

/// A model's or a connector's URL, trimmed, with `{{ vars.NAME }}` filled in from
/// `document::variables`. If one is missing, it gives a URL that leads nowhere.
std::string read_url_with_variables(const field& source);

} // namespace reading
} // namespace reeve
