#include "runtime/documents/table_source.hpp"

#include "runtime/documents/errors.hpp"
#include "runtime/formats/wording.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace reeve::documents {

table_source::table_source(const json::value& rows, const json::value* columns) {
  if (!rows.is_structured())
    refuse("`from` must be a list of rows, but it is {}", describe_type(rows));
  rows_ = rows.is_array() ? std::span{rows.get_array().data(), rows.get_array().size()}
                          : std::span{&rows, 1};
  std::set<std::string_view> keys;
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const auto& row = rows_[index];
    if (!row.is_structured() || row.kind() != rows_.front().kind())
      refuse("the rows must be all objects or all lists, but `from[{}]` is {}", index,
             describe_type(row));
    if (const auto* members = row.if_object())
      for (const auto& one : *members)
        if (keys.insert(one.key()).second)
          names_.emplace_back(one.key());
  }
  if (columns == nullptr)
    return;
  if (!columns->is_array() || columns->get_array().empty() ||
      !std::ranges::all_of(columns->get_array(), is_text))
    refuse("`columns` must be a list of names");
  names_ = columns->get_array();
  for (const auto& name : names_)
    if (!keys.empty() && !keys.contains(name.get_string()))
      refuse("`columns` has {}, which no row has", reading::quote(name.get_string()));
}

void table_source::for_each_row(const row_writer& write) const {
  static const json::value nothing;
  std::vector<const json::value*> cells;
  const auto write_list = [&](const json::array& list) {
    cells.clear();
    for (const auto& cell : list)
      cells.push_back(&cell);
    write(cells);
  };
  if (has_header())
    write_list(names_);
  for (const auto& row : rows_) {
    if (row.is_array()) {
      write_list(row.get_array());
      continue;
    }
    cells.clear();
    for (const auto& name : names_) {
      const auto* cell = member(row, name.get_string());
      cells.push_back(cell != nullptr ? cell : &nothing);
    }
    write(cells);
  }
}

bool needs_apostrophe(std::string_view cell) {
  static const RE2 signed_number{R"([+-](\d[\d.,]*([eE][+-]?\d+)?)?)"};
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  const auto first = cell.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos &&
         std::string_view{"=+-@"}.find(cell[first]) != std::string_view::npos &&
         !RE2::FullMatch({cell.data(), cell.size()}, signed_number);
}

} // namespace reeve::documents
