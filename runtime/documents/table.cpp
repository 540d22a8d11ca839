#include "runtime/documents/table.hpp"

#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/formats/wording.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <span>

namespace reeve::documents {
namespace {

using row_span = std::span<const table_row>;

/// How many rows are enough to tell what a table looks like.
constexpr std::size_t sampled_rows = 100;

bool is_blank_cell(const table_cell& cell) {
  return is_text(cell.value) && trim(cell.value.get_string()).empty();
}

/// Whether it reads like an amount, a date or an address, and so like no name of a column.
bool is_figure(const table_cell& cell) {
  static const RE2 figure{R"([\s(+\-$€£]*\d[\d\s.,:/\-TZ+]*[)%€$£\s]*|\S+@\S+\.\w+|https?://\S+)"};
  return RE2::FullMatch(to_display(cell.value), figure);
}

/// Reports often have a column for each year or month.
bool is_period(const table_cell& cell) {
  static const RE2 period{R"((19|20)\d\d([-/]\d\d)?)"};
  return RE2::FullMatch(to_display(cell.value), period);
}

/// Whether one of the first row's words stands above a figure.
bool heads_figures(row_span rows) {
  std::set<std::uint32_t> words;
  for (const auto& cell : rows.front().cells)
    if (!is_figure(cell))
      words.insert(cell.column);
  return rows.size() > 1 && std::ranges::any_of(rows[1].cells, [&](const table_cell& cell) {
           return words.contains(cell.column) && is_figure(cell);
         });
}

[[noreturn]] void refuse_unclear_header(const table_row& one, const table_row& other) {
  refuse("the header could be row {} or row {}; set `header_row` to its number{}", one.number,
         other.number, one.fields == 1 ? ", or `delimiter` if the rows were split wrongly" : "");
}

/// The position of the header: the first row that is about as wide as the table. What stands above
/// it is dropped, so that must plainly be a title.
std::size_t find_header(row_span rows, bool doubts_titles) {
  const auto sample = rows.first(std::min(rows.size(), sampled_rows));
  std::size_t widest = 0;
  for (const auto& row : sample)
    widest = std::max(widest, row.cells.size());
  std::size_t at = 0;
  while (2 * rows[at].cells.size() <= widest)
    ++at;
  const auto is_set_off = [&](std::size_t below) {
    return rows[below].number > rows[below - 1].number + 1;
  };
  if (at > 0 && !is_set_off(at)) {
    const auto& above = rows[at - 1];
    const bool is_sentence =
        above.fields == rows[at].fields ||
        trim(to_display(above.cells.front().value)).find(' ') != std::string_view::npos;
    if (above.cells.size() > 1 ||
        !(heads_figures(rows.subspan(at)) || (widest > 2 && is_sentence && !doubts_titles)))
      refuse_unclear_header(above, rows[at]);
  }
  // A title can be as wide as a narrow table.
  if (widest <= 2)
    for (auto below = at + 1; below < std::min(at + 4, rows.size() - 1); ++below)
      if (is_set_off(below) && !is_set_off(below + 1) && (below == at + 1 || widest > 1) &&
          std::ranges::none_of(rows[below].cells, is_figure) &&
          (below == at + 1 || heads_figures(rows.subspan(below))))
        refuse_unclear_header(rows[at], rows[below]);
  for (const auto& cell : rows[at].cells)
    if (is_figure(cell) && !is_period(cell))
      refuse("row {0} has {1}, so it may be no header; set `header_row: {0}` if it is, or to the "
             "header's row, or to 0 if there is none",
             rows[at].number, reading::quote(to_display(cell.value)));
  return at;
}

/// A row of units or of further names has words where the rows below it have only figures.
void check_first_row(row_span rows) {
  static const RE2 no_value{R"((?i)\s*(n/?a|n\.a\.|null|nan|none|unknown|tbd|[-–?]*)\s*)"};
  if (rows.empty() || std::ranges::any_of(rows.front().cells, is_figure))
    return;
  std::map<std::uint32_t, std::size_t> figures;
  const auto below = rows.subspan(1, std::min(rows.size() - 1, sampled_rows));
  for (const auto& row : below)
    for (const auto& cell : row.cells)
      figures[cell.column] += is_figure(cell) ? 1 : 0;
  for (const auto& cell : rows.front().cells)
    if (below.size() > 1 && figures[cell.column] == below.size() &&
        !RE2::FullMatch(to_display(cell.value), no_value))
      refuse(
          "row {0} has {1} where the rows below have values, so it may belong to the header; set "
          "`first_row` to {2} to leave it out or to {0} to keep it, or set `header_row`",
          rows.front().number, reading::quote(to_display(cell.value)), below.front().number);
}

/// Totals and notes below a table are no rows of it, but only the user can say so.
void check_for_footer(row_span rows, std::size_t columns, const table_options& options) {
  static const RE2 total{
      R"((?i)\s*((grand |sub|sous-)?total(s|e)?|sum|totaal)(\s*:?\s*|\s+(\(|net|gross|due|amount|incl|excl|HT|TTC).*)|\s*(gesamt|(zwischen|end)?summe).*)"};
  if (rows.empty())
    return;
  const auto& last = rows.back();
  if (options.may_be_cut && last.fields < columns &&
      std::ranges::all_of(rows.first(rows.size() - 1),
                          [&](const table_row& row) { return row.fields >= columns; }))
    refuse("the last row, {}, has only {} of {} fields, so the file may have been cut off; set "
           "`footer_rows: 1` to leave that row out, or 0 to keep it",
           last.number, last.fields, columns);
  auto first = rows.size();
  while (first > 1 && columns > 1 && rows[first - 1].cells.size() == 1 &&
         !is_figure(rows[first - 1].cells.front()))
    --first;
  const bool has_notes =
      first < rows.size() && rows[first - 1].cells.size() > 1 &&
      (rows[first].number > rows[first - 1].number + 1 ||
       (columns > 2 && rows[first - 1].cells.size() == columns &&
        std::ranges::count(to_display(rows[first].cells.front().value), ' ') > 2) ||
       (rows[first].fields == 1 && rows[first - 1].fields >= std::max<std::size_t>(columns, 3)));
  if (!has_notes)
    first = rows.size();
  if (first > 1 && RE2::FullMatch(to_display(rows[first - 1].cells.front().value), total))
    --first;
  if (first < rows.size())
    refuse("row {} begins with {}, and looks like a total or a note below the table; set "
           "`footer_rows: {}` to leave it out, or 0 to keep it",
           rows[first].number, reading::quote(to_display(rows[first].cells.front().value)),
           rows.size() - first);
}

using column_names = std::map<std::uint32_t, std::string>;

/// With `is_sure`, the user has named the header, so Reeve makes up the names that it lacks.
column_names name_columns(const table_row* header, row_span rows, bool is_sure) {
  column_names names;
  std::set<std::string> taken;
  std::vector<std::uint32_t> repeated;
  for (const auto& cell : header != nullptr ? header->cells : std::vector<table_cell>{}) {
    if (is_blank_cell(cell))
      continue;
    const auto& name = names[cell.column] = trim(to_display(cell.value));
    if (taken.insert(name).second)
      continue;
    if (!is_sure)
      refuse("the header has {0} twice; rename one, or set `header_row: {1}` to number the second",
             reading::quote(name), header->number);
    repeated.push_back(cell.column);
  }
  std::map<std::string, std::size_t> last_numbers;
  const auto make_unique = [&](const std::string& name) {
    auto& number = last_numbers.try_emplace(name, 1).first->second;
    auto unique = name;
    while (!taken.insert(unique).second)
      unique = fmt::format("{}_{}", name, ++number);
    return unique;
  };
  for (const auto column : repeated)
    names[column] = make_unique(names[column]);
  for (const auto& row : rows) {
    for (const auto& cell : row.cells) {
      if (names.contains(cell.column) || is_blank_cell(cell))
        continue;
      if (header != nullptr && header->fields > 0 && cell.column >= header->fields)
        refuse("row {} has {} fields, but the header in row {} has {}; a cell that holds the "
               "separator must be in quotes. If the header or the separator is another, set "
               "`header_row` or `delimiter`",
               row.number, row.fields, header->number, header->fields);
      if (!is_sure)
        refuse("column {0} has a value in row {1}, but no name in row {2}; set `header_row` to the "
               "header's row. With `header_row: {2}` that column is `column_{3}`",
               column_letters(cell.column), row.number, header->number, cell.column + 1);
      names[cell.column] = make_unique(fmt::format("column_{}", cell.column + 1));
    }
  }
  return names;
}

std::string write_objects(row_span rows, column_names names, const json::value& empty_cell) {
  for (auto& [column, name] : names)
    name = to_json(json::value(name)) + ':';
  std::string text = "[";
  for (const auto& row : rows) {
    text += text.size() > 1 ? ",{" : "{";
    auto cell = row.cells.begin();
    for (const auto& [column, name] : names) {
      while (cell != row.cells.end() && cell->column < column)
        ++cell;
      text += name;
      append_json(text,
                  cell != row.cells.end() && cell->column == column ? cell->value : empty_cell);
      text += ',';
      check_result_size(text.size());
    }
    text.back() = '}';
  }
  return text + ']';
}

} // namespace

std::string rows_as_objects(std::vector<table_row> rows, const table_options& options) {
  std::erase_if(rows,
                [](const table_row& row) { return std::ranges::all_of(row.cells, is_blank_cell); });
  if (rows.empty())
    return "[]";
  std::span body{rows};
  const table_row* header = nullptr;
  if (options.header_row != 0) {
    const auto found =
        options.header_row
            ? std::ranges::find(body, *options.header_row, &table_row::number)
            : body.begin() + static_cast<std::ptrdiff_t>(find_header(body, options.doubts_titles));
    if (found == body.end())
      refuse("`header_row` is {}, but that row is empty", *options.header_row);
    header = &*found;
    // Reports and joined files repeat their header.
    const auto repeats_header = [header](const table_row& row) {
      return row.cells.size() > 1 && row.cells == header->cells;
    };
    body = {found + 1, std::remove_if(found + 1, body.end(), repeats_header)};
    if (body.empty() && options.may_be_cut && header->fields == 1 && !options.header_row)
      refuse("it is one line of text and no table; if that is a header, set `header_row`");
  }
  if (options.first_row)
    body = {std::ranges::lower_bound(body, *options.first_row, {}, &table_row::number), body.end()};
  else if (header != nullptr)
    check_first_row(body);
  if (options.footer_rows)
    body = body.first(body.size() - std::min<std::size_t>(body.size(), *options.footer_rows));
  auto names = name_columns(header, body, options.header_row.has_value());
  if (!options.footer_rows)
    check_for_footer(body, names.size(), options);
  return write_objects(body, std::move(names), options.empty_cell);
}

std::string column_letters(std::uint32_t column) {
  std::string letters;
  for (auto rest = std::uint64_t{column} + 1; rest > 0; rest = (rest - 1) / 26)
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
  return letters;
}

} // namespace reeve::documents
