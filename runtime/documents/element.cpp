#include "runtime/documents/element.hpp"

#include <algorithm>

namespace reeve::documents {

std::string_view element::local_name() const {
  return std::string_view{name}.substr(name.find(':') + 1);
}

const std::string* element::find_attribute(std::string_view wanted) const {
  for (const auto& [key, value] : attributes)
    if (key == wanted)
      return &value;
  return nullptr;
}

std::string_view element::attribute(std::string_view wanted) const {
  const auto* found = find_attribute(wanted);
  return found != nullptr ? std::string_view{*found} : std::string_view{};
}

const element* element::child(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &element::local_name);
  return found != children.end() ? &*found : nullptr;
}

bool element::has_elements() const {
  return !std::ranges::all_of(children, &element::is_text);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document nests.
std::string element::all_text() const {
  auto all = text;
  for (const auto& inner : children)
    all += inner.all_text();
  return all;
}

void element::add_text(std::string_view more) {
  if (children.empty() || !children.back().is_text())
    children.emplace_back();
  children.back().text += more;
}

} // namespace reeve::documents
