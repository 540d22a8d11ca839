#include "actors/documents/workbook.hpp"

#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"

#include <re2/re2.h>

#include <charconv>
#include <filesystem>

namespace reeve::documents {
namespace {

std::string_view checked_as_workbook(std::string_view bytes) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    refuse("it is an old .xls file, or has a password; save it as .xlsx without one");
  if (!bytes.starts_with("PK"))
    refuse("it is no workbook; for text with separators use `as: csv`, and for a page `as: html`");
  return bytes;
}

bool is_flag_set(const element* source, std::string_view attribute) {
  return source != nullptr &&
         (source->attribute(attribute) == "1" || source->attribute(attribute) == "true");
}

std::span<const element> children_of(const element& outer, std::string_view name) {
  const auto* list = outer.child(name);
  return list != nullptr ? std::span{list->children} : std::span<const element>{};
}

} // namespace

workbook::workbook(std::string_view bytes) : archive_(checked_as_workbook(bytes)) {
  const auto top = relations_of("");
  const auto main = std::ranges::find(top, "officeDocument", &relation::type);
  const auto book =
      main != top.end() && main->path.ends_with(".xml") ? read_part(main->path) : element{};
  if (book.local_name() != "workbook")
    refuse("it is another kind of archive, such as .ods, .xlsb or .docx; save it as .xlsx");
  counts_from_1904 = is_flag_set(book.child("workbookPr"), "date1904");
  awaits_calculation = is_flag_set(book.child("calcPr"), "fullCalcOnLoad");
  const auto parts = relations_of(main->path);
  for (const auto& listed : children_of(book, "sheets")) {
    for (const auto& [name, id] : listed.attributes) {
      if (!name.ends_with(":id"))
        continue;
      const auto part = std::ranges::find(parts, id, &relation::id);
      if (part == parts.end())
        refuse("it is damaged: one of its sheets is missing");
      const auto state = listed.attribute("state");
      if (part->type == "worksheet")
        sheets.push_back({without_cell_escapes(std::string{listed.attribute("name")}), part->path,
                          !state.empty() && state != "visible"});
    }
  }
  const auto take_string = [this](const element& item) {
    if (item.local_name() == "si")
      strings.push_back(text_of_string_item(item));
    return item.local_name() == "si";
  };
  for (const auto& part : parts) {
    if (part.type == "styles")
      read_formats(part.path);
    else if (part.type == "sharedStrings" && archive_.has(part.path))
      read_part(part.path, take_string);
  }
}

element workbook::read_part(const std::string& path, const xml_reader::taker& take) {
  return xml_.read(archive_.open(path), take);
}

std::vector<workbook::relation> workbook::relations_of(const std::string& path) {
  const std::filesystem::path owner{"/" + path};
  const auto in_archive = [&owner](const std::string& target) {
    return (owner.parent_path() / target).lexically_normal().relative_path().string();
  };
  const auto list = in_archive("_rels/" + owner.filename().string() + ".rels");
  std::vector<relation> found;
  if (!archive_.has(list))
    return found;
  for (const auto root = read_part(list); const auto& one : root.children) {
    const auto type = one.attribute("Type");
    found.push_back({std::string{one.attribute("Id")},
                     std::string{type.substr(type.rfind('/') + 1)},
                     in_archive(std::string{one.attribute("Target")})});
  }
  return found;
}

void workbook::read_formats(const std::string& path) {
  const auto styles = read_part(path);
  std::map<std::string_view, number_format> own;
  for (const auto& format : children_of(styles, "numFmts"))
    if (!format.is_text())
      own[format.attribute("numFmtId")] = number_format{format.attribute("formatCode")};
  for (const auto& style : children_of(styles, "cellXfs")) {
    if (style.is_text())
      continue;
    const auto id = style.attribute("numFmtId");
    formats.push_back(own.contains(id) ? own.at(id)
                                       : number_format::built_in(index_from(id).value_or(0)));
  }
}

std::string text_of_string_item(const element& item) {
  std::string text;
  // Its other children are hints on how to pronounce it.
  for (const auto& part : item.children) {
    const auto* words = part.local_name() == "r" ? part.child("t") : &part;
    if (words != nullptr && words->local_name() == "t")
      text += without_cell_escapes(words->all_text());
  }
  return text;
}

std::string without_cell_escapes(std::string text) {
  static const RE2 escapes{R"((?s)(.*?)((?:_x[[:xdigit:]]{4}_)+))"};
  if (text.find("_x") == std::string::npos)
    return text;
  std::string plain;
  re2::StringPiece rest{text};
  for (std::string before, units; RE2::Consume(&rest, escapes, &before, &units);) {
    // They are UTF-16, as JSON's escapes are.
    RE2::GlobalReplace(&units, "_x(....)_", R"(\\u\1)");
    plain += before;
    plain += to_display(*parse_json('"' + units + '"'));
  }
  return plain.append(rest.data(), rest.size());
}

std::optional<std::uint32_t> index_from(std::string_view text) {
  std::uint32_t index = 0;
  const auto* end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, index);
  return read.ec == std::errc{} && read.ptr == end ? std::optional{index} : std::nullopt;
}

} // namespace reeve::documents
