#pragma once

#include <span>
#include <string>
#include <string_view>

namespace reeve::documents {

/// Where a character stands on its page, from the top left.
struct glyph_box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

/// `text` has one box for each character, and comes block by block, which tears a table's rows
/// apart. This puts what stands side by side on one line, with tabs between. Columns of prose stay
/// one after the other.
std::string text_in_rows(std::string_view text, std::span<const glyph_box> boxes);

} // namespace reeve::documents
