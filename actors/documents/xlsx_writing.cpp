#include "actors/documents/xlsx_writing.hpp"

#include "actors/documents/zip_archive.hpp"
#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/documents/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace reeve::documents {
namespace {

// What spreadsheets can open.
constexpr std::size_t most_sheet_rows = 1'048'576;
constexpr std::size_t most_sheet_columns = 16'384;
constexpr std::size_t most_cell_characters = 32'767;
constexpr std::size_t longest_sheet_name = 31;

constexpr std::string_view xml_declaration =
    "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
constexpr std::string_view sheet_space =
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr std::string_view relation_space =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

constexpr std::string_view content_types =
    R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
    R"(<Default Extension="rels" )"
    R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
    R"(<Default Extension="xml" ContentType="application/xml"/>)"
    R"(<Override PartName="/xl/workbook.xml" ContentType="{0}.sheet.main+xml"/>)"
    R"(<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{0}.worksheet+xml"/>)"
    R"(<Override PartName="/xl/styles.xml" ContentType="{0}.styles+xml"/></Types>)";

/// In the order of `cellXfs` below. Text has the text format, so that editing a cell makes no
/// formula or number of it either.
enum class cell_style : std::uint8_t { general, text, header, whole_number };

constexpr std::string_view cell_styles =
    R"(<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>)"
    R"(<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
    R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
    R"(<fill><patternFill patternType="gray125"/></fill></fills>)"
    R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
    R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
    R"(<cellXfs count="4"><xf numFmtId="0" fontId="0" xfId="0"/>)"
    R"(<xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1"/>)"
    R"(<xf numFmtId="49" fontId="1" xfId="0" applyNumberFormat="1" applyFont="1"/>)"
    R"(<xf numFmtId="1" fontId="0" xfId="0" applyNumberFormat="1"/></cellXfs>)"
    R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)";

std::string escaped_for_cell(std::string_view text) {
  std::string escaped;
  for (; !text.empty(); text.remove_prefix(1)) {
    const auto byte = static_cast<unsigned char>(text.front());
    if (text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF")) {
      escaped += text[2] == '\xBE' ? "_xFFFE_" : "_xFFFF_";
      text.remove_prefix(2);
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || text.starts_with("_x")) {
      escaped += fmt::format("_x{:04X}_", byte);
    } else if (byte == '<' || byte == '>' || byte == '&' || byte == '"') {
      escaped += fmt::format("&#{};", byte);
    } else {
      escaped += text.front();
    }
  }
  return escaped;
}

/// A spreadsheet would round any other number, so that is written as text.
bool fits_in_cell(const json::value& number) {
  const double nearest = to_double(number);
  return std::abs(nearest) < 1e15 && compare_numbers(number, json::value(nearest)) == 0;
}

class sheet_writer {
public:
  void add_row(std::span<const json::value* const> cells, bool is_header) {
    if (++rows_ > most_sheet_rows || cells.size() > most_sheet_columns)
      refuse("a sheet has room for {} rows and {} columns", most_sheet_rows, most_sheet_columns);
    widths_.resize(std::max(widths_.size(), cells.size()));
    data_ += fmt::format(R"(<row r="{}">)", rows_);
    for (std::uint32_t column = 0; column < cells.size(); ++column)
      if (!cells[column]->is_null())
        add_cell(column, *cells[column], is_header);
    data_ += "</row>";
  }

  std::string finish() && {
    std::string columns;
    for (std::size_t column = 0; column < widths_.size(); ++column)
      columns += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)",
                             column + 1, std::clamp<std::size_t>(widths_[column] + 2, 9, 60));
    data_.insert(0,
                 fmt::format(R"({}<worksheet xmlns="{}">{}<sheetData>)", xml_declaration,
                             sheet_space, columns.empty() ? "" : "<cols>" + columns + "</cols>"));
    return std::move(data_) + "</sheetData></worksheet>";
  }

private:
  void add_cell(std::uint32_t column, const json::value& value, bool is_header) {
    const auto name = column_letters(column) + std::to_string(rows_);
    const auto text = is_text(value) ? to_display(value) : to_json(value);
    const auto length = count_characters(text);
    if (length > most_cell_characters)
      refuse("cell {} would have {} characters, and a spreadsheet takes {}; use `as: csv`", name,
             length, most_cell_characters);
    widths_[column] = std::max(widths_[column], length);
    const auto add = [&](cell_style style, std::string_view type, std::string_view content) {
      data_ += fmt::format(R"(<c r="{}" s="{}" t="{}">{}</c>)", name, static_cast<int>(style), type,
                           content);
    };
    if (value.is_bool())
      add(cell_style::general, "b", value.get_bool() ? "<v>1</v>" : "<v>0</v>");
    else if (is_number(value) && fits_in_cell(value))
      // The general format shows a long whole number as 1.23E+11.
      add(is_integer(value) && length > 10 ? cell_style::whole_number : cell_style::general, "n",
          "<v>" + text + "</v>");
    else
      add(is_header ? cell_style::header : cell_style::text, "inlineStr",
          R"(<is><t xml:space="preserve">)" + escaped_for_cell(text) + "</t></is>");
  }

  std::string data_;
  std::vector<std::size_t> widths_;
  std::size_t rows_ = 0;
};

std::string relations_part(std::initializer_list<std::array<std::string_view, 2>> targets) {
  auto part = fmt::format(
      R"({}<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)",
      xml_declaration);
  for (int number = 0; const auto& [type, path] : targets)
    part += fmt::format(R"(<Relationship Id="rId{}" Type="{}/{}" Target="{}"/>)", ++number,
                        relation_space, type, path);
  return part + "</Relationships>";
}

} // namespace

std::string write_xlsx(const table_source& table, const std::string& sheet_name) {
  if (sheet_name.empty() || count_characters(sheet_name) > longest_sheet_name ||
      sheet_name.find_first_of("[]:*?/\\\t\r\n") != std::string::npos ||
      sheet_name.starts_with('\'') || sheet_name.ends_with('\''))
    refuse("`sheet` must have 1 to {} characters, none of `[]:*?/\\`, and no `'` at an end",
           longest_sheet_name);
  sheet_writer sheet;
  bool is_header = table.has_header();
  table.for_each_row([&](auto cells) { sheet.add_row(cells, std::exchange(is_header, false)); });
  const std::array<zip_entry, 6> parts{{
      {"[Content_Types].xml",
       std::string{xml_declaration} +
           fmt::format(content_types,
                       "application/vnd.openxmlformats-officedocument.spreadsheetml")},
      {"_rels/.rels", relations_part({{"officeDocument", "xl/workbook.xml"}})},
      {"xl/workbook.xml",
       fmt::format(R"({}<workbook xmlns="{}" xmlns:r="{}"><sheets>)"
                   R"(<sheet name="{}" sheetId="1" r:id="rId1"/></sheets></workbook>)",
                   xml_declaration, sheet_space, relation_space, escaped_for_cell(sheet_name))},
      {"xl/_rels/workbook.xml.rels",
       relations_part({{"worksheet", "worksheets/sheet1.xml"}, {"styles", "styles.xml"}})},
      {"xl/styles.xml", fmt::format(R"({}<styleSheet xmlns="{}">{}</styleSheet>)", xml_declaration,
                                    sheet_space, cell_styles)},
      {"xl/worksheets/sheet1.xml", std::move(sheet).finish()},
  }};
  return write_zip(parts);
}

} // namespace reeve::documents
