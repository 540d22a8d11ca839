#include "actors/documents/conversion.hpp"

#include "actors/documents/csv.hpp"
#include "actors/documents/html.hpp"
#include "actors/documents/markdown.hpp"
#include "actors/documents/pdf.hpp"
#include "actors/documents/xlsx_reading.hpp"
#include "actors/documents/xlsx_writing.hpp"
#include "actors/documents/xml.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/documents/feed.hpp"
#include "runtime/documents/html_text.hpp"
#include "runtime/documents/selection.hpp"
#include "runtime/documents/xml_value.hpp"
#include "runtime/records/stored_text.hpp"

namespace reeve::documents {
namespace {

table_options table_options_of(const json::value& order) {
  return {integer_member(order, "header_row"), integer_member(order, "first_row"),
          integer_member(order, "footer_rows")};
}

json::value value_of_page(const json::value& order, std::string_view text) {
  const auto page = read_html(text);
  if (const auto* wanted = member(order, "select"))
    return select_from(page, wanted->as_object());
  return json::value(readable_text(page));
}

json::value value_of_markup(const json::value& order, std::string_view text) {
  xml_reader reader;
  const auto root = reader.read_text(text);
  if (text_member(order, "read") == "feed")
    return value_of_feed(root);
  std::vector<std::string> lists;
  if (const auto* names = member(order, "lists"))
    for (const auto& name : names->as_array())
      lists.emplace_back(name.as_string());
  json::object whole;
  whole[root.name] = value_of_xml(root, lists);
  return whole;
}

std::string read_document(const json::value& order, std::string_view input) {
  const auto format = text_member(order, "read");
  if (format == "csv")
    return read_csv(input, text_member(order, "delimiter"), table_options_of(order));
  if (format == "xlsx")
    return read_xlsx(input, {member(order, "sheet"), text_member(order, "bad_cells") == "keep",
                             text_member(order, "merged_cells"), table_options_of(order)});
  if (format == "pdf")
    return to_json(json::value(read_pdf(input, text_member(order, "scanned_pages") == "skip")));
  return to_json(format == "html" ? value_of_page(order, input) : value_of_markup(order, input));
}

std::string write_document(const json::value& order, std::string_view input) {
  const auto format = text_member(order, "write");
  if (format == "html")
    return page_from_markdown(input);
  const auto rows = parse_json(input, max_output_depth);
  if (!rows)
    refuse("`from` is {}", rows.error().message);
  const table_source table{*rows, member(order, "columns")};
  if (format == "csv") {
    const auto delimiter = text_member(order, "delimiter");
    return write_csv(table, {delimiter.empty() ? ',' : delimiter.front(),
                             text_member(order, "decimal"), member(order, "bom") != nullptr});
  }
  const auto* sheet = member(order, "sheet");
  return write_xlsx(table, sheet != nullptr ? to_display(*sheet) : "Sheet1");
}

} // namespace

std::string convert(const json::value& order, std::string_view input) {
  return member(order, "read") != nullptr ? read_document(order, input)
                                          : write_document(order, input);
}

} // namespace reeve::documents
