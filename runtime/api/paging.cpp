#include "runtime/api/paging.hpp"

#include "runtime/api/streamed_text.hpp"
#include "runtime/rows/read_together.hpp"

#include <algorithm>
#include <span>

namespace reeve {
namespace {

/// A filter that few rows pass ends the page here, with a cursor to go on from.
constexpr std::size_t most_rows_examined = 200'000;
constexpr std::size_t most_rows_per_scan = 2000;
/// This many rows are read together, to share round trips. More could take too much memory, since a
/// page learns only afterwards that it is full.
constexpr std::size_t rows_viewed_together = 128;

using item_views = std::vector<std::optional<std::string>>;
/// Shows at least the first of the rows, and perhaps some that follow it.
using next_views = std::function<item_views(std::span<const row> left)>;

list_page fill_with(const row_feed& feed, const page_request& wanted, const next_views& view) {
  list_page page{.next_cursor = wanted.cursor};
  std::size_t bytes = 0;
  std::size_t examined = 0;
  for (auto count = rows_at_once(wanted.limit + 1); examined < most_rows_examined;
       count = rows_at_once(std::min(4 * count, most_rows_per_scan))) {
    const auto rows = feed(page.next_cursor, count);
    for (std::span left{rows}; !left.empty();)
      for (auto& item : view(left)) {
        if (item && (page.items.size() == wanted.limit || bytes > page_bytes))
          return page;
        if (item)
          bytes += page.items.emplace_back(*std::move(item)).size();
        page.next_cursor = left.front().key;
        left = left.subspan(1);
      }
    if (rows.size() < count)
      return {std::move(page.items), {}};
    examined += rows.size();
  }
  return page;
}

} // namespace

row_feed rows_under(row_source& rows, std::vector<std::string> prefixes, std::string oldest) {
  return [&rows, prefixes = std::move(prefixes),
          oldest = std::move(oldest)](const std::string& below, std::size_t count) {
    return rows.scan_merged({prefixes, oldest, below, count, true});
  };
}

list_page fill_page(const row_feed& feed, const page_request& wanted, const row_view& view) {
  return fill_with(feed, wanted, [&](std::span<const row> left) {
    item_views one;
    one.push_back(view(left.front()));
    return one;
  });
}

list_page fill_page(row_source& rows, const row_feed& feed, const page_request& wanted,
                    const index_view& view) {
  return fill_with(feed, wanted, [&](std::span<const row> left) {
    item_views views(std::min(left.size(), rows_viewed_together));
    read_together(rows, views.size(), [&](row_source& batched, std::size_t index) {
      views[index] = view(batched, left[index]);
    });
    return views;
  });
}

} // namespace reeve
