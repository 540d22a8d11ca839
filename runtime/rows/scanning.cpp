#include "runtime/rows/scanning.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"

#include <algorithm>

namespace reeve {

void for_each_row(transaction& rows, key_range range, const std::function<void(row&)>& visit) {
  constexpr std::size_t first_page = 16;
  constexpr std::size_t longest_page = 256;
  constexpr std::size_t page_bytes = 8 * limits::megabyte;
  for (std::size_t limit = first_page, largest = 1;;) {
    auto page = rows.scan({range, limit});
    const bool is_last = page.size() < limit;
    if (!is_last) {
      // A heavy decision waits for each further page, where a light one would start over.
      leave_light_tier();
      range.first = page.back().key + '\0';
    }
    for (auto& one : page) {
      largest = std::max(largest, one.value.size());
      spend_work(one.key.size() + one.value.size());
      visit(one);
    }
    if (is_last)
      return;
    limit = std::clamp<std::size_t>(page_bytes / largest, 1, std::min(4 * limit, longest_page));
  }
}

} // namespace reeve
