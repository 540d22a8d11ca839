#pragma once

#include "runtime/base/json.hpp"

#include <optional>
#include <vector>

/// Turns the cells of a CSV file or a sheet into a list of objects by their header.
namespace reeve::documents {

struct table_cell {
  std::uint32_t column = 0; ///< From 0.
  json::value value;

  bool operator==(const table_cell&) const = default;
};

/// A row with something in it.
struct table_row {
  std::uint32_t number = 0; ///< From 1, as a spreadsheet shows it.
  /// In a CSV file, how many fields it has, empty ones included. Zero in a sheet.
  std::uint32_t fields = 0;
  std::vector<table_cell> cells; ///< In order, without the empty ones.
};

struct table_options {
  std::optional<std::uint32_t> header_row; ///< Zero if there is no header.
  std::optional<std::uint32_t> first_row;
  std::optional<std::uint32_t> footer_rows;
  json::value empty_cell;
  bool may_be_cut = false;    ///< Nothing marks the end of the last row.
  bool doubts_titles = false; ///< Its rows could be one column of text with commas in it.
};

/// Gives JSON.
std::string rows_as_objects(std::vector<table_row> rows, const table_options& options);

/// Such as `AB`.
std::string column_letters(std::uint32_t column);

} // namespace reeve::documents
