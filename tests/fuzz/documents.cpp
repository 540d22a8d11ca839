#include "runtime/base/text.hpp"
#include "runtime/documents/data_url.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/documents/number_format.hpp"
#include "runtime/documents/selection.hpp"
#include "runtime/documents/selector.hpp"
#include "runtime/documents/table.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"

using namespace reeve;
using namespace reeve::documents;
using namespace reeve::fuzz;

namespace {

void check_selector(std::string_view css) {
  if (const auto parsed = parse_selector(css); !parsed)
    return require_readable(parsed.error().message);
  const element link{.name = "a", .attributes = {{"class", "x y"}}, .children = {{.text = "go"}}};
  const element page{.name = "html", .children = {{.name = "p", .children = {link, link}}, link}};
  const auto found = select_from(page, {{"all", css}});
  require(found.at("all").as_array().size() <= 5, "no element matches twice");
}

void check_table(const std::vector<table_row>& rows) {
  try {
    const auto objects = parse_json(rows_as_objects(rows, {}));
    require(objects && objects->as_array().size() <= rows.size(), "a table is a list of its rows");
    for (const auto& row : objects->get_array())
      require(row.as_object().size() == objects->at(0).as_object().size(), "rows have one shape");
  } catch (const document_error& refusal) {
    require_readable(refusal.what());
  }
}

} // namespace

int fuzz_documents(const std::uint8_t* data, std::size_t size) {
  const auto text = to_valid_utf8(as_text(data, size));
  std::string_view input = text;
  check_selector(take_line(input));
  const number_format format{take_line(input)};
  if (const auto decoded = decode_base64_or_data_url(input))
    require(decoded->bytes.size() <= input.size(), "decoding makes nothing longer");
  std::vector<table_row> rows;
  for (std::uint32_t number = 1; !input.empty(); ++number) {
    auto& row = rows.emplace_back(table_row{number});
    for (const auto cell : split(take_line(input), ',')) {
      const auto value = format.read(cell, number % 2 == 0);
      if (value)
        require_storable(*value);
      if (!cell.empty())
        row.cells.push_back({row.fields, value ? *value : json::value(cell)});
      ++row.fields;
    }
  }
  check_table(rows);
  return 0;
}
