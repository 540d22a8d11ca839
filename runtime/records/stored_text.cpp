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

std::string open_sealed(std::string_view sealed, const vault& sealer) {
  auto text = sealer.open(sealed);
  if (!text)
    throw unreadable_row{text.error().message};
  return *std::move(text);
}

} // namespace reeve
