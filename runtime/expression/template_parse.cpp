#include "runtime/base/text.hpp"
#include "runtime/expression/script_scan.hpp"
#include "runtime/expression/template_parts.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

using parts = text_template::parts;

constexpr std::size_t max_transforms = 32;
constexpr std::size_t longest_spelling = 100;
/// What filters may make of a quoted literal, which is worked out once and kept.
constexpr std::size_t max_constant_bytes = 1'024;

struct parsed_hole {
  parts::slot slot;
  /// Set if the hole holds a quoted literal in place of a path.
  std::optional<json::value> literal;
  std::size_t length = 0;
};

void refuse_ending(expression_reader& reader) {
  if (reader.rest().find("}}") == std::string_view::npos)
    reader.fail("the closing `}}` is missing");
  else
    reader.fail(fmt::format("expected `|` or `}}}}`, but found {}; a template holds one path and "
                            "its filters, an odd key is written as [\"odd key\"], and JavaScript "
                            "goes in {{{{= }}}}",
                            reader.describe_next()));
}

result<parsed_hole> read_expression(std::string_view source, const expression_taker& take) {
  const auto inside = source.substr(3);
  const auto length = length_of_expression(inside);
  const auto whole = source.substr(0, length ? *length + 5 : source.size());
  auto spelling = shorten(to_valid_utf8(whole), longest_spelling);
  if (!length)
    return fault{fmt::format("in `{}`: the closing `}}}}` is missing", spelling)};
  if (trim(inside.substr(0, *length)).empty() || !take)
    return fault{
        fmt::format("in `{}`: {}", spelling,
                    take ? "the expression is missing" : "JavaScript cannot be used here")};
  return parsed_hole{.slot = {.source = take(inside.substr(0, *length)),
                              .spelling = std::move(spelling),
                              .is_expression = true},
                     .length = whole.size()};
}

/// Reads the hole that opens `source`.
result<parsed_hole> read_hole(std::string_view source, const expression_taker& take) {
  if (source.starts_with("{{="))
    return read_expression(source, take);
  expression_reader reader{source.substr(2)};
  parsed_hole hole;
  if (reader.at_string())
    hole.literal.emplace(reader.read_string());
  else
    hole.slot.source = reader.read_path();
  const bool starts_well = !reader.failure();
  while (reader.take("|")) {
    if (reader.take("|"))
      reader.fail("write `| default(...)` in place of `||`");
    if (hole.slot.transforms.size() == max_transforms)
      reader.fail(fmt::format("there are more than the limit of {} filters", max_transforms));
    hole.slot.transforms.push_back(read_transform(reader));
  }
  if (!reader.rest().starts_with("}}"))
    refuse_ending(reader);
  if (const auto& failure = reader.failure()) {
    const auto end = source.find("}}");
    const auto shown = source.substr(0, end == std::string_view::npos ? end : end + 2);
    return fault{fmt::format("in `{}`: {}{}", shorten(shown, longest_spelling), failure->message,
                             starts_well ? "" : R"( (for plain braces, write {{ "{{" }}))")};
  }
  hole.length = source.size() - reader.rest().size() + 2;
  hole.slot.spelling = shorten(source.substr(0, hole.length), longest_spelling);
  return hole;
}

/// Where the next hole opens. In `{{{ x }}}` the outer braces are text, as they are in JSON.
std::size_t find_hole(std::string_view source) {
  auto start = source.find("{{");
  if (start == std::string_view::npos)
    return source.size();
  while (source.substr(start).starts_with("{{{"))
    ++start;
  return start;
}

} // namespace

result<parts> parts::parse(std::string_view source, const expression_taker& take) {
  // A long expression is written in a YAML block, whose last line break would make its value text.
  if (const auto bare = trim(source); source.ends_with("}}\n") && source.starts_with("{{=") &&
                                      length_of_expression(bare.substr(3)) == bare.size() - 5)
    source = bare;
  parts parsed;
  const auto append_text = [&parsed](std::string_view text) {
    (parsed.slots.empty() ? parsed.prefix : parsed.slots.back().text_after) += to_valid_utf8(text);
  };
  for (auto rest = source; !rest.empty();) {
    const auto start = find_hole(rest);
    append_text(rest.substr(0, start));
    if (start == rest.size())
      break;
    auto read = read_hole(rest.substr(start), take);
    if (!read)
      return read.error();
    auto& [slot, literal, length] = *read;
    rest.remove_prefix(start + length);
    if (!literal) {
      parsed.slots.push_back(std::move(slot));
      continue;
    }
    const auto value = slot.evaluate(value_scope{*literal}, length + max_constant_bytes);
    if (!value)
      return value.error();
    append_text(to_display(value->get()));
    if (length == source.size())
      parsed.constant = value->get();
  }
  return parsed;
}

result<text_template> text_template::parse(std::string_view source, const expression_taker& take) {
  auto read = parts::parse(source, take);
  if (!read)
    return read.error();
  text_template parsed;
  parsed.parts_ = std::make_shared<const parts>(std::move(*read));
  return parsed;
}

} // namespace reeve
