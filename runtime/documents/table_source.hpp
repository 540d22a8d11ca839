#pragma once

#include "runtime/base/json.hpp"

#include <functional>
#include <span>

namespace reeve::documents {

/// The rows that a `file` step makes a table of: objects, or lists of cells. It points into them.
class table_source {
public:
  using row_writer = std::function<void(std::span<const json::value* const>)>;

  /// `columns` is a list of names, or null for every key in the order in which they first come.
  table_source(const json::value& rows, const json::value* columns);

  [[nodiscard]] bool has_header() const { return !names_.empty(); }
  /// The header comes first. No cell is a null pointer.
  void for_each_row(const row_writer& write) const;

private:
  std::span<const json::value> rows_;
  json::array names_;
};

/// A spreadsheet takes CSV text that begins with `=`, `+`, `-` or `@` for a formula, and an
/// apostrophe before it prevents that. Such text that has apostrophes already gets one more, so
/// that reading can undo just what writing did.
[[nodiscard]] bool needs_apostrophe(std::string_view cell);

} // namespace reeve::documents
