#pragma once

#include "runtime/base/json.hpp"
#include "runtime/base/vault.hpp"
#include "runtime/rows/large_text.hpp"

/// Reads text that Reeve stored itself, where a failure means damage: both throw `unreadable_row`.
namespace reeve {

/// Steps may wrap data, so their outputs may nest deeper than a request.
inline constexpr std::size_t max_output_depth = 2 * max_json_depth;

json::value stored_json(std::string_view text);
json::value stored_json(row_source& rows, const large_text& text);
/// For a place that holds either JSON or a sealed value, which begins with a byte that JSON lacks.
inline bool is_sealed(std::string_view stored) {
  return stored.starts_with('\x01');
}
std::string open_sealed(std::string_view sealed, const vault& sealer);

} // namespace reeve
