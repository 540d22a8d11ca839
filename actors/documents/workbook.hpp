#pragma once

#include "actors/documents/zip_archive.hpp"
#include "runtime/documents/number_format.hpp"

#include <optional>

namespace reeve::documents {

/// An XLSX file, with the parts that all its sheets share.
class workbook {
public:
  struct sheet {
    std::string name;
    std::string path;
    bool is_hidden = false;
  };

  /// `bytes` must outlive it.
  explicit workbook(std::string_view bytes);

  element read_part(const std::string& path, const xml_reader::taker& take = {});

  std::vector<sheet> sheets; ///< Without those that are only a chart.
  std::vector<std::string> strings;
  std::vector<number_format> formats; ///< By style.
  bool counts_from_1904 = false;
  /// A program wrote it, which leaves its formulas for a spreadsheet to calculate.
  bool awaits_calculation = false;

private:
  struct relation {
    std::string id;
    std::string type; ///< The last word of it.
    std::string path;
  };

  std::vector<relation> relations_of(const std::string& path);
  void read_formats(const std::string& path);

  zip_reader archive_;
  xml_reader xml_;
};

/// Of a shared or an inline string.
std::string text_of_string_item(const element& item);
/// Undoes the escapes such as `_x000D_`.
std::string without_cell_escapes(std::string text);
/// None unless the whole text is one.
std::optional<std::uint32_t> index_from(std::string_view text);

} // namespace reeve::documents
