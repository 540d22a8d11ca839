#include "runtime/steps/files/parse_rules.hpp"

#include "runtime/documents/selector.hpp"
#include "runtime/formats/charset.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace reeve {
namespace {

constexpr auto parse_format_names = std::to_array<std::string_view>(
    {"csv", "xlsx", "json", "ndjson", "xml", "feed", "html", "pdf", "base64", "text"});
constexpr std::uint32_t last_sheet_row = 1'048'576;

void check_selector(const reading::field& css) {
  if (const auto text = css.filled_text())
    css.accept(documents::parse_selector(*text));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
void check_select(const reading::field& select) {
  if (select.value().is_object() && select.value().get_object().empty())
    select.refuse("`select` needs at least one name with its CSS selector");
  for (const auto& [name, rule] : select.members()) {
    if (!rule.value().is_object()) {
      check_selector(rule);
      continue;
    }
    reading::object_reader keys{rule};
    check_selector(keys.get("css"));
    keys.get("one").flag();
    const bool has_attribute = keys.get("attribute").filled_text().has_value();
    if (const auto inner = keys.get("select")) {
      if (has_attribute)
        inner.refuse("an element gives either its `attribute` or a `select`");
      check_select(inner);
    }
    keys.finish();
  }
}

} // namespace

std::string_view parse_rules::format_name() const {
  return parse_format_names.at(static_cast<std::size_t>(format));
}

parse_rules read_parse_format(const reading::field& name) {
  parse_rules rules{name.choice_or(parse_format_names, parse_format::text)};
  rules.order["read"] = rules.format_name();
  return rules;
}

parse_rules read_parse_rules(reading::object_reader& keys, const reading::visibility& sees) {
  const auto as = keys.require("as");
  auto rules = read_parse_format(as);
  const bool is_known = as && as.value() == json::value(rules.format_name());
  const auto key_for = [&](std::string_view key, std::initializer_list<std::string_view> formats) {
    auto given = keys.get(key);
    if (given && is_known && !reading::contains(formats, rules.format_name()))
      given.refuse(fmt::format("`{}` has no meaning for `{}`; it is for {}", key,
                               rules.format_name(), reading::join(formats)));
    return given;
  };
  const auto encoding =
      key_for("encoding", {"csv", "json", "ndjson", "xml", "feed", "html", "text"});
  if (const auto name = encoding.filled_text()) {
    if (!reading::is_word(*name, "-_.") || !to_utf8("", *name))
      encoding.refuse("this encoding is unknown; usual ones are `utf-8`, `windows-1252`, "
                      "`utf-16le` and `shift_jis`");
    rules.encoding = *name;
  }
  if (const auto delimiter = read_delimiter(key_for("delimiter", {"csv"})))
    rules.order["delimiter"] = *delimiter;
  for (const auto* key : {"header_row", "first_row", "footer_rows"})
    if (const auto count = key_for(key, {"csv", "xlsx"}).count(0, last_sheet_row))
      rules.order[key] = std::int64_t{*count};
  if (const auto sheet = key_for("sheet", {"xlsx"}))
    rules.sheet = read_value_template(sheet, sees);
  const auto read_choice = [&](std::string_view key, std::string_view format,
                               std::initializer_list<std::string_view> names) {
    if (const auto chosen = key_for(key, {format}).choice(names))
      rules.order[key] = std::data(names)[*chosen];
  };
  read_choice("bad_cells", "xlsx", {"fail", "keep"});
  read_choice("merged_cells", "xlsx", {"fill", "first"});
  read_choice("scanned_pages", "pdf", {"fail", "skip"});
  if (const auto lists = key_for("lists", {"xml"})) {
    json::array names;
    for (const auto& name : lists.one_or_many())
      names.emplace_back(name.filled_text().value_or(""));
    rules.order["lists"] = std::move(names);
  }
  if (const auto select = key_for("select", {"html"})) {
    check_select(select);
    rules.order["select"] = select.value();
  }
  return rules;
}

std::optional<std::string> read_delimiter(const reading::field& delimiter) {
  auto text = delimiter.text();
  if (text == "tab" || text == "\\t")
    return "\t";
  if (text && (text->size() != 1 || reading::is_word(*text, "\"\r\n")))
    delimiter.refuse("a delimiter is one character such as `;` or `|`, or the word `tab`");
  return text;
}

void refuse_bare_source(const reading::field& from) {
  static const RE2 bare{R"(\s*(stimulus|item|(stimulus|trigger|steps|item|vars)[.\[][^{}\s]*)\s*)"};
  if (from && is_text(from.value()) && RE2::FullMatch(to_display(from.value()), bare))
    from.refuse(
        fmt::format("this is plain text; write \"{{{{ {} }}}}\"", trim(from.value().get_string())));
}

} // namespace reeve
