#include "runtime/base/text.hpp"
#include "runtime/expression/script_scan.hpp"
#include "runtime/expression/template.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/fuzz/targets.hpp"

#include <algorithm>

using namespace reeve;
using namespace reeve::fuzz;

namespace {

/// Scans an expression. In place of a worker's result it gives the value at the first path in it.
path take_expression(std::string_view source) {
  static constexpr std::array<std::string_view, 3> variables{"a", "o", "p"};
  const auto outline = outline_of(source, variables);
  for (const auto& mention : outline.mentions)
    require(std::ranges::count(variables, mention.read.name_at(0)) == 1,
            "a script's reads begin with a variable");
  return outline.mentions.empty() ? path{{"a"}} : outline.mentions.front().read;
}

std::ptrdiff_t count_climbs(std::string_view url) {
  return std::ranges::count_if(split(url.substr(0, url.find_first_of("?#")), '/'),
                               [](auto segment) { return segment == "." || segment == ".."; });
}

/// Compares the URL with the one that harmless data would give.
void check_url(const std::string& source, const scope& data) {
  const auto parsed = text_template::parse("http://host/" + source, take_expression);
  require(static_cast<bool>(parsed), "a template may follow plain text");
  const auto url = parsed->render_url(data);
  if (!url)
    return require_readable(url.error().message);
  const auto harmless = *parsed->render_wrapped(data, [](std::string_view) { return "x"; });
  require(count_climbs(*url) == count_climbs(harmless), "data never climbs a URL's path");
  for (const char mark : {'?', '#', '&', ' ', '\n'})
    require(std::ranges::count(*url, mark) == std::ranges::count(harmless, mark),
            "data adds no punctuation to a URL");
}

void check_text(const text_template& parsed, const scope& data, const std::string& text) {
  require(is_valid_utf8(text), "a template gives UTF-8");
  require(text.starts_with(parsed.literal_prefix()), "the text begins with the literal prefix");
  const auto wrapped = parsed.render_wrapped(data, [](auto hole) { return std::string{hole}; });
  require(wrapped && *wrapped == text, "wrapping holes in nothing changes nothing");
}

void check_value(const std::string& source, const scope& data, const json::value& value) {
  require_storable(value);
  const auto whole = value_template::parse(json::string{source}, take_expression);
  require(static_cast<bool>(whole), "a template may be a string of a JSON template");
  const auto same = whole->render(data);
  require(same && same_json(*same, value), "a template gives the same as a string of JSON");
}

} // namespace

int fuzz_templates(const std::uint8_t* data, std::size_t size) {
  auto input = as_text(data, size);
  const auto payload = json_or_sample(take_line(input));
  // Definitions are UTF-8 by the time that their templates are read.
  const auto source = to_valid_utf8(input);
  const auto parsed = text_template::parse(source, take_expression);
  if (!parsed) {
    require_readable(parsed.error().message);
    return 0;
  }
  const value_scope top{payload};
  const auto text = parsed->render_text(top);
  if (!text) {
    require_readable(text.error().message);
    return 0;
  }
  check_text(*parsed, top, *text);
  check_url(source, top);
  if (const auto value = parsed->render_value(top)) {
    require(to_display(*value) == *text, "a template's value is displayed as its text");
    check_value(source, top, *value);
  }
  return 0;
}
