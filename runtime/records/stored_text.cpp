#include "runtime/records/stored_text.hpp"

#include "runtime/rows/codec.hpp"

namespace reeve {

json::value stored_json(std::string_view text) {
  // Each `each` around a step wraps its output once more.
  auto value = parse_json(text, max_output_depth + max_json_depth);
  if (!value)
    throw unreadable_row{"stored JSON cannot be read: " + value.error().message};
  return *std::move(value);
}

json::value stored_json(row_source& rows, const large_text& text) {
  return text.with_text(rows, [](std::string_view whole) { return stored_json(whole); });
}

std::string open_sealed(std::string_view sealed, const vault& sealer) {
  auto text = sealer.open(sealed);
  if (!text)
    throw unreadable_row{text.error().message};
  return *std::move(text);
}

} // namespace reeve
