#pragma once

#include "runtime/documents/table.hpp"
#include "runtime/documents/table_source.hpp"

namespace reeve::documents {

/// Gives the rows as JSON. `delimiter` is empty if the text has to tell.
std::string read_csv(std::string_view text, std::string_view delimiter, table_options options);

struct csv_style {
  char delimiter = ',';
  std::string_view decimal; ///< The mark before a number's fraction. Empty if it is not set.
  bool has_byte_order_mark = false;
};
std::string write_csv(const table_source& table, const csv_style& style);

} // namespace reeve::documents
