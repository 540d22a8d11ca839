#pragma once

#include "runtime/documents/table.hpp"

namespace reeve::documents {

struct sheet_options {
  const json::value* sheet = nullptr; ///< A name, or a number from 1.
  bool keeps_bad_cells = false;
  std::string_view merged_cells; ///< `fill`, `first`, or empty if the step does not say.
  table_options table;
};

/// Gives the rows of one sheet as JSON.
std::string read_xlsx(std::string_view bytes, const sheet_options& options);

} // namespace reeve::documents
