#include "runtime/documents/xml_value.hpp"

#include "runtime/base/text.hpp"

#include <algorithm>

namespace reeve::documents {
namespace {

/// Blanks at an end are layout if they include a line break, and otherwise data.
std::string_view without_layout(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = std::min(text.find_first_not_of(blanks), text.size());
  if (text.substr(0, first).find('\n') != std::string_view::npos)
    text.remove_prefix(first);
  const auto end = text.find_last_not_of(blanks) + 1;
  return text.find('\n', end) != std::string_view::npos ? text.substr(0, end) : text;
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document nests.
json::value value_of_xml(const element& source, std::span<const std::string> lists) {
  json::object members;
  for (const auto& [name, value] : source.attributes)
    members["@" + name] = value;
  bool has_words = false;
  for (const auto& inner : source.children) {
    if (inner.is_text())
      has_words = has_words || !trim(inner.text).empty();
    else
      add_xml_member(members, inner, lists);
  }
  if (!members.empty() && !has_words)
    return members;
  // Text around elements makes sense only with theirs in between.
  const auto all = source.all_text();
  json::value text(source.attribute("xml:space") == "preserve" ? std::string_view{all}
                                                               : without_layout(all));
  if (members.empty())
    return text;
  members["#text"] = std::move(text);
  return members;
}

// NOLINTNEXTLINE(misc-no-recursion)
void add_xml_member(json::object& parent, const element& source,
                    std::span<const std::string> lists) {
  auto value = value_of_xml(source, lists);
  auto& place = parent[source.name];
  if (place.is_null() && std::ranges::count(lists, source.name) == 0) {
    place = std::move(value);
    return;
  }
  if (!place.is_array()) {
    json::array list;
    if (!place.is_null())
      list.push_back(std::move(place));
    place = std::move(list);
  }
  place.get_array().push_back(std::move(value));
}

} // namespace reeve::documents
