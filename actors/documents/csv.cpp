#include "actors/documents/csv.hpp"

#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"

#include <csv.h>
#include <re2/re2.h>

#include <algorithm>

namespace reeve::documents {
namespace {

constexpr std::string_view usual_delimiters = ",;\t|";
/// Enough of a file to tell its delimiter by.
constexpr std::size_t sampled_records = 100;

/// Splits text into rows with libcsv.
class csv_splitter {
public:
  /// With `drops_padding`, spaces around a field are no part of it.
  csv_splitter(char delimiter, bool drops_padding) {
    csv_init(&parser_, strict);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser_, 65536);
    csv_set_space_func(&parser_, drops_padding ? is_space : is_never);
  }
  ~csv_splitter() { csv_free(&parser_); }
  csv_splitter(const csv_splitter&) = delete;
  csv_splitter& operator=(const csv_splitter&) = delete;

  /// False if the quotes of row `row_number` are wrong.
  bool split(std::string_view text, std::size_t most_rows = SIZE_MAX) {
    while (!text.empty()) {
      if (rows.size() >= most_rows)
        return true;
      const auto piece = text.substr(0, 4096);
      const auto taken = feed(piece);
      text.remove_prefix(taken);
      if (taken == piece.size())
        continue;
      if (csv_error(&parser_) != CSV_EPARSE)
        throw std::bad_alloc{};
      if (parser_.quoted != 0)
        return false;
      // In a field without quotes around it, as in `5" disk`, a quote can only mean itself.
      csv_set_opts(&parser_, CSV_REPALL_NL);
      text.remove_prefix(feed(text.substr(0, 1)));
      csv_set_opts(&parser_, strict);
    }
    return csv_fini(&parser_, end_field, end_row, this) == 0;
  }

  std::vector<table_row> rows;
  std::uint32_t row_number = 1;

private:
  static constexpr unsigned char strict = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

  static int is_space(unsigned char character) { return character == ' ' ? 1 : 0; }
  static int is_never(unsigned char /*character*/) { return 0; }

  std::size_t feed(std::string_view piece) {
    return csv_parse(&parser_, piece.data(), piece.size(), end_field, end_row, this);
  }

  static void end_field(void* bytes, std::size_t size, void* self) {
    auto& row = static_cast<csv_splitter*>(self)->row_;
    std::string_view cell{static_cast<const char*>(bytes), size};
    if (cell.starts_with('\'') && needs_apostrophe(cell))
      cell.remove_prefix(1);
    if (!cell.empty())
      row.cells.push_back({row.fields, json::value(cell)});
    ++row.fields;
  }

  static void end_row(int character, void* self) {
    auto& splitter = *static_cast<csv_splitter*>(self);
    auto row = std::exchange(splitter.row_, {});
    if (std::exchange(splitter.last_end_, character) == '\r' && character == '\n' &&
        row.fields == 0)
      return;
    row.number = splitter.row_number++;
    if (!row.cells.empty())
      splitter.rows.push_back(std::move(row));
  }

  csv_parser parser_{};
  table_row row_;
  int last_end_ = 0;
};

/// The longest stretch of rows that one delimiter makes a table of.
struct delimiter_fit {
  char delimiter = ',';
  std::uint32_t first_row = 0;
  std::uint32_t last_row = 0;
  std::size_t rows = 0;
  std::size_t full_rows = 0; ///< With as many fields as the first.
  std::uint32_t fields = 0;
  bool is_padded = false; ///< Its first row is written as `a, b, c`.
  bool has_wrong_quotes = false;

  [[nodiscard]] auto merit() const { return std::tuple{rows, full_rows, !has_wrong_quotes}; }
};

delimiter_fit fit_of(std::string_view text, char delimiter) {
  csv_splitter sample{delimiter, false};
  delimiter_fit best{delimiter};
  auto present = best;
  const bool has_wrong_quotes = !sample.split(text, sampled_records);
  for (const auto& row :
       std::span{sample.rows}.first(std::min(sample.rows.size(), sampled_records))) {
    if (row.fields < 2 || row.fields > present.fields)
      present = {.delimiter = delimiter,
                 .first_row = row.number,
                 .fields = row.fields,
                 .is_padded = row.cells.size() > 1 &&
                              std::all_of(row.cells.begin() + 1, row.cells.end(), [](auto& cell) {
                                return cell.value.get_string().starts_with(' ');
                              })};
    if (row.fields < 2)
      continue;
    present.last_row = row.number;
    ++present.rows;
    present.full_rows += row.fields == present.fields ? 1 : 0;
    if (present.merit() >= best.merit())
      best = present;
  }
  best.has_wrong_quotes = has_wrong_quotes;
  return best;
}

delimiter_fit find_delimiter(std::string_view text) {
  std::vector<delimiter_fit> fits;
  for (const char delimiter : usual_delimiters)
    fits.push_back(fit_of(text, delimiter));
  // Other characters stand in cells by chance, but tabs hardly do.
  const auto rank = [](const delimiter_fit& fit) {
    return std::pair{fit.merit(), fit.rows > 0 && fit.delimiter == '\t'};
  };
  const auto& best = *std::ranges::max_element(fits, {}, rank);
  for (const auto& rival : fits) {
    const bool has_earlier_header = rival.first_row < best.first_row &&
                                    rival.last_row >= best.first_row && rival.full_rows > 1 &&
                                    !rival.has_wrong_quotes;
    if (&rival != &best && rival.rows > 0 && (rank(rival) == rank(best) || has_earlier_header))
      refuse("its fields could be separated by {} or by {}; set `delimiter`",
             to_json(json::value(std::string_view{&best.delimiter, 1})),
             to_json(json::value(std::string_view{&rival.delimiter, 1})));
  }
  return best;
}

void append_csv_cell(std::string& out, const json::value& value, const csv_style& style,
                     bool is_alone) {
  auto cell = value.is_null() ? std::string{} : is_text(value) ? to_display(value) : to_json(value);
  if (needs_apostrophe(cell))
    cell.insert(0, 1, '\'');
  if (const auto point = cell.find('.'); is_number(value) && point != std::string::npos) {
    if (style.decimal.empty() && style.delimiter == ';')
      refuse(
          R"(where fields are separated by ";", 1.234 may be read as 1234; set `decimal` to "," or ".")");
    cell[point] = style.decimal == "," ? ',' : '.';
  }
  // A spreadsheet may split at any usual delimiter, and what follows one could be a formula.
  if (cell.find_first_of(",;\t|\"\r\n") == std::string::npos &&
      cell.find(style.delimiter) == std::string::npos && trim(cell).size() == cell.size() &&
      !(is_alone && cell.empty())) {
    out += cell;
    return;
  }
  const auto start = out.size();
  out.resize(start + csv_write(nullptr, 0, cell.c_str(), cell.size()));
  csv_write(out.data() + start, out.size() - start, cell.c_str(), cell.size());
}

} // namespace

std::string read_csv(std::string_view text, std::string_view delimiter, table_options options) {
  static const RE2 hint{R"re((?i)"?sep=([\t -~])"?[,;\t]*(?:\r\n|\r|\n|$))re"};
  static const RE2 other_format{R"((?i)\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*"))"};
  re2::StringPiece rest{text.data(), text.size()};
  if (auto start = rest; RE2::Consume(&start, other_format))
    refuse(
        "it is HTML, XML or JSON, such as an error or a page that asks to sign in, and no table");
  std::string hinted;
  RE2::Consume(&rest, hint, &hinted);
  text = {rest.data(), rest.size()};
  if (delimiter.empty())
    delimiter = hinted;
  const auto fit = delimiter.empty() ? find_delimiter(text) : fit_of(text, delimiter.front());
  csv_splitter whole{fit.delimiter, fit.is_padded};
  if (!whole.split(text))
    refuse("row {} has a quote that is not closed, or text after a closing quote; a quote within "
           "quotes must be doubled. If the separator is not {}, set `delimiter`",
           whole.row_number, to_json(json::value(std::string_view{&fit.delimiter, 1})));
  options.empty_cell = "";
  options.doubts_titles = fit.is_padded;
  options.may_be_cut = !text.ends_with('\n') && !text.ends_with('\r');
  return rows_as_objects(std::move(whole.rows), options);
}

std::string write_csv(const table_source& table, const csv_style& style) {
  std::string out{style.has_byte_order_mark ? byte_order_mark : ""};
  table.for_each_row([&](std::span<const json::value* const> cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (column > 0)
        out += style.delimiter;
      append_csv_cell(out, *cells[column], style, cells.size() == 1);
    }
    out += "\r\n";
    check_result_size(out.size());
  });
  return out;
}

} // namespace reeve::documents
