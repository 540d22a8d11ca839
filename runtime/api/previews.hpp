#pragma once

#include "runtime/api/streamed_text.hpp"

#include <limits>
#include <string>
#include <string_view>

/// `?outputs=preview`: a large value is cut, and the member `NAME_cut` beside it says so.
namespace reeve {

struct preview_size {
  /// Of a step's output. The default cuts nothing.
  std::size_t bytes = std::numeric_limits<std::size_t>::max();

  /// For the values that a run has only one of: its output and its stimulus.
  [[nodiscard]] preview_size for_single_value() const;
};

/// The JSON value that begins as `start` does. Open lists and objects are closed, a cut string ends
/// in an ellipsis, and any other unfinished member is left out.
std::string close_json(std::string_view start);

/// Adds the JSON value, or its preview, or null if it is empty. Says whether it was cut.
bool add_value(streamed_text& out, row_source& rows, const large_text& value, preview_size most);

/// Adds a comma and the member that marks `name` as cut. `url` gives the whole value.
void add_cut_mark(streamed_text& out, std::string_view name, std::size_t size,
                  std::string_view url);

} // namespace reeve
