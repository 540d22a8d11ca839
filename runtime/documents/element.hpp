#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reeve::documents {

/// Each level may be a list and an object in a step's output, which has a depth limit of its own.
inline constexpr std::size_t deepest_xml = 100;
/// As in browsers.
inline constexpr std::size_t deepest_html = 512;

/// A node of an XML or HTML document. One without a name is a piece of text.
struct element {
  std::string name;       ///< As written, with its prefix. In HTML, in lower case.
  std::string_view space; ///< Its namespace. Whoever made the tree keeps the text.
  std::string text;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<element> children;

  [[nodiscard]] bool is_text() const { return name.empty(); }
  [[nodiscard]] std::string_view local_name() const;
  /// Null if it has none.
  [[nodiscard]] const std::string* find_attribute(std::string_view wanted) const;
  /// Empty if it has none.
  [[nodiscard]] std::string_view attribute(std::string_view wanted) const;
  /// The first with that local name, or null.
  [[nodiscard]] const element* child(std::string_view wanted) const;
  [[nodiscard]] bool has_elements() const;
  /// All the text inside it, in order.
  [[nodiscard]] std::string all_text() const;

  void add_text(std::string_view more);
};

} // namespace reeve::documents
