#include "actors/documents/xlsx_reading.hpp"

#include "actors/documents/workbook.hpp"
#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/formats/wording.hpp"

#include <algorithm>

namespace reeve::documents {
namespace {

struct cell_place {
  std::uint32_t row = 0;    ///< From 1.
  std::uint32_t column = 0; ///< From 0.

  [[nodiscard]] std::string name() const { return column_letters(column) + std::to_string(row); }
};

cell_place place_from(std::string_view name) {
  const auto letters = name.substr(0, name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
  const auto row = index_from(name.substr(letters.size()));
  if (!row || letters.empty() || letters.size() > 3)
    refuse("it is damaged: {} is no cell's name", reading::quote(name));
  std::uint32_t column = 0;
  for (const char letter : letters)
    column = column * 26 + static_cast<std::uint32_t>(letter - 'A' + 1);
  return {*row, column - 1};
}

class sheet_reader {
public:
  sheet_reader(workbook& book, const sheet_options& options) : book_(&book), options_(&options) {}

  std::vector<table_row> read(const workbook::sheet& sheet) && {
    book_->read_part(sheet.path, [this](const element& ended) {
      const auto name = ended.local_name();
      if (name == "row")
        read_row(ended);
      else if (name == "mergeCell" && options_->merged_cells != "first")
        fill_merged(ended.attribute("ref"));
      return name == "row" || name == "mergeCell";
    });
    return std::move(rows_);
  }

private:
  void read_row(const element& source) {
    const auto number = index_from(source.attribute("r")).value_or(last_row_ + 1);
    if (std::exchange(last_row_, number) >= number)
      refuse("it is damaged: row {} is out of order", number);
    table_row row{number};
    std::uint32_t next_column = 0;
    for (const auto& cell : source.children) {
      if (cell.local_name() != "c")
        continue;
      const auto* name = cell.find_attribute("r");
      const cell_place place{number, name != nullptr ? place_from(*name).column : next_column};
      if (std::exchange(next_column, place.column + 1) > place.column)
        refuse("it is damaged: cell {} is out of order", place.name());
      if (auto value = value_of(cell, place); !value.is_null() && value != "")
        row.cells.push_back({place.column, counted(std::move(value))});
    }
    if (!row.cells.empty())
      rows_.push_back(std::move(row));
  }

  /// One shared string may fill any number of cells.
  json::value counted(json::value value) {
    check_result_size(bytes_ += 4 + (value.is_string() ? value.get_string().size() : 0));
    return value;
  }

  [[nodiscard]] json::value bad_cell(cell_place place, std::string_view why,
                                     json::value kept) const {
    if (!options_->keeps_bad_cells)
      refuse("cell {} {}; `bad_cells: keep` takes such cells as they are", place.name(), why);
    return kept;
  }

  [[nodiscard]] json::value value_of(const element& cell, cell_place place) const {
    const auto type = cell.attribute("t");
    if (const auto* inline_string = cell.child("is"))
      return json::value(text_of_string_item(*inline_string));
    const auto* stored = cell.child("v");
    const auto text = stored != nullptr ? stored->all_text() : "";
    // Programs that cannot calculate store nothing for a formula, or zero.
    if (cell.child("f") != nullptr && (stored == nullptr || (text.empty() && type != "str") ||
                                       (text == "0" && book_->awaits_calculation)))
      return bad_cell(
          place, "has a formula that was never calculated, so a spreadsheet must save the file",
          nullptr);
    if (text.empty())
      return nullptr;
    if (type == "s") {
      const auto index = index_from(trim(text));
      if (!index || *index >= book_->strings.size())
        refuse("it is damaged: the text of cell {} is missing", place.name());
      return json::value(book_->strings[*index]);
    }
    if (type == "b")
      return text == "1" || text == "true";
    if (type == "e")
      return bad_cell(place, "has the error " + reading::quote(text), json::value(text));
    if (!type.empty() && type != "n")
      return json::value(without_cell_escapes(text));
    const auto style = index_from(cell.attribute("s")).value_or(0);
    static const number_format general;
    auto value = (style < book_->formats.size() ? book_->formats[style] : general)
                     .read(text, book_->counts_from_1904);
    if (value)
      return *std::move(value);
    auto number = parse_json(text);
    return bad_cell(place, value.error().message,
                    number && is_number(*number) ? *number : json::value(text));
  }

  /// A cell that spans rows belongs to each of them.
  void fill_merged(std::string_view range) {
    const auto first = place_from(range.substr(0, range.find(':')));
    const auto last = place_from(range.substr(range.find(':') + 1));
    const auto cell_in = [&first](table_row& row) {
      return std::ranges::lower_bound(row.cells, first.column, {}, &table_cell::column);
    };
    const auto is_there = [&first](table_row& row, auto cell) {
      return cell != row.cells.end() && cell->column == first.column;
    };
    const auto top = std::ranges::lower_bound(rows_, first.row, {}, &table_row::number);
    if (top == rows_.end() || top->number != first.row || !is_there(*top, cell_in(*top)))
      return;
    const auto& value = cell_in(*top)->value;
    for (auto row = top + 1; row != rows_.end() && row->number <= last.row; ++row) {
      // An order's number belongs in each of its rows, and its total does not.
      if (is_number(value) && options_->merged_cells.empty())
        refuse("the number in {} spans several rows; set `merged_cells` to `fill` to give it to "
               "each of them, or to `first`",
               first.name());
      if (const auto cell = cell_in(*row); is_there(*row, cell))
        cell->value = counted(value);
      else
        row->cells.insert(cell, {first.column, counted(value)});
    }
  }

  workbook* book_;
  const sheet_options* options_;
  std::vector<table_row> rows_;
  std::uint32_t last_row_ = 0;
  std::size_t bytes_ = 0;
};

std::string list_sheets(std::span<const workbook::sheet> sheets) {
  std::string names;
  for (const auto& sheet : sheets.first(std::min<std::size_t>(sheets.size(), 20)))
    names += fmt::format("{}{}{}", names.empty() ? "" : ", ", reading::quote(sheet.name),
                         sheet.is_hidden ? " (hidden)" : "");
  return names;
}

const workbook::sheet& named_sheet(const workbook& book, const json::value& wanted) {
  const auto name = to_display(wanted);
  for (const auto& sheet : book.sheets)
    if (equals_ignoring_case(trim(sheet.name), trim(name)))
      return sheet;
  const auto number = is_number(wanted) ? to_integer(wanted).value_or(0) : 0;
  if (number < 1 || number > std::ssize(book.sheets))
    refuse("`sheet` names none of its sheets, which are {}", list_sheets(book.sheets));
  return book.sheets[static_cast<std::size_t>(number - 1)];
}

bool has_values(workbook& book, const workbook::sheet& sheet) {
  struct found_value {};
  try {
    book.read_part(sheet.path, [](const element& ended) {
      if (ended.local_name() == "c" && ended.has_elements())
        throw found_value{};
      return ended.local_name() == "row";
    });
  } catch (const found_value&) {
    return true;
  }
  return false;
}

/// The one visible sheet that has anything in it. None if all sheets are empty.
std::optional<workbook::sheet> only_sheet(workbook& book) {
  if (book.sheets.size() == 1)
    return book.sheets.front();
  auto filled = book.sheets;
  std::erase_if(filled, [&book](const auto& sheet) { return !has_values(book, sheet); });
  if (filled.empty())
    return std::nullopt;
  if (std::ranges::count(filled, false, &workbook::sheet::is_hidden) != 1)
    refuse("it has the sheets {}; set `sheet` to the one to read", list_sheets(filled));
  return *std::ranges::find(filled, false, &workbook::sheet::is_hidden);
}

} // namespace

std::string read_xlsx(std::string_view bytes, const sheet_options& options) {
  workbook book{bytes};
  if (book.sheets.empty())
    refuse("it has no sheet with cells");
  const auto sheet =
      options.sheet != nullptr ? named_sheet(book, *options.sheet) : only_sheet(book);
  return rows_as_objects(
      sheet ? sheet_reader{book, options}.read(*sheet) : std::vector<table_row>{}, options.table);
}

} // namespace reeve::documents
