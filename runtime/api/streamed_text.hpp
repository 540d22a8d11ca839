#pragma once

#include "runtime/base/limits.hpp"
#include "runtime/rows/blob_hash_check.hpp"
#include "runtime/rows/large_text.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

/// A view keeps about this much in memory while it waits for its reader, and leaves the rest in the
/// store.
inline constexpr std::size_t kept_view_bytes = limits::megabyte / 4;

/// A reply that may be larger than memory. Its parts are read or made one at a time, in order.
class streamed_text {
public:
  /// It may be dropped half way and called again, also once it has given its text.
  using maker = std::function<large_text(row_source& rows)>;

  struct part {
    large_text text; ///< Empty if it has yet to be made.
    maker make;
  };

  void add(std::string_view text) { tail_ += text; }
  void add_stored(const large_text& text);
  /// `made` is what `make` gives, if that is known already.
  void add_later(maker make, large_text made = {});

  /// Whether it is all in memory, as one string.
  [[nodiscard]] bool is_plain() const { return parts_.empty(); }
  [[nodiscard]] std::size_t kept_bytes() const { return kept_in_parts_ + tail_.size(); }

  /// Only if it `is_plain`.
  [[nodiscard]] std::string take_plain() && { return std::move(tail_); }
  [[nodiscard]] std::vector<part> take_parts() &&;
  /// Only if nothing was added for later.
  [[nodiscard]] large_text join() &&;

private:
  void end_tail();

  std::vector<part> parts_;
  std::size_t kept_in_parts_ = 0;
  std::string tail_;
};

/// Appends `length` bytes from `offset` on, which must lie within the text.
void read_part(row_source& rows, const large_text& text, std::size_t offset, std::size_t length,
               std::string& into, blob_hash_check* check = nullptr);

/// How many rows of unknown size to ask for together: `usual`, or one for work that has proved to
/// need the large tier.
std::size_t rows_at_once(std::size_t usual);

} // namespace reeve
