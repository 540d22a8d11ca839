#include "runtime/rows/row.hpp"

#include "runtime/rows/codec.hpp"

#include <algorithm>

namespace reeve {

key_range key_range::with_prefix(std::string prefix) {
  auto end = prefix;
  while (end.back() == '\xff')
    end.pop_back();
  end.back() = static_cast<char>(static_cast<std::uint8_t>(end.back()) + 1);
  return {std::move(prefix), std::move(end)};
}

key_range merged_scan::range_under(const std::string& prefix) const {
  return {prefix + first, end.empty() ? key_range::with_prefix(prefix).end : prefix + end};
}

void fetched_rows::add(fetched_rows more) {
  values.merge(more.values);
  scans.merge(more.scans);
}

void row_source::read_blob(const blob_id& /*blob*/, std::uint64_t /*offset*/,
                           std::size_t /*length*/, std::string& /*into*/) {
  throw unreadable_row{"a stored blob is missing"};
}

fetched_rows row_source::fetch(const wanted_rows& wanted) {
  fetched_rows found;
  std::size_t bytes = 0;
  for (const auto& key : wanted.keys) {
    if (bytes >= wanted.enough_bytes)
      break;
    const auto& value = found.values[key] = get(key);
    bytes += value ? value->size() : 0;
  }
  for (const auto& request : wanted.scans)
    if (!found.scans.contains(request))
      found.scans.emplace(request, scan(request));
  return found;
}

std::vector<row> row_source::scan_merged(const merged_scan& wanted) {
  std::vector<row> merged;
  for (const auto& prefix : wanted.prefixes) {
    auto range = wanted.range_under(prefix);
    // Once there are enough rows, only those that come before the last one can still count.
    if (!merged.empty() && merged.size() == wanted.limit)
      (wanted.backwards ? range.first : range.end) = prefix + merged.back().key;
    if (range.first >= range.end)
      continue;
    for (auto& [key, value] : scan({std::move(range), wanted.limit, wanted.backwards}))
      merged.push_back({key.substr(prefix.size()), std::move(value)});
    keep_first(merged, wanted.limit, wanted.backwards);
  }
  return merged;
}

void keep_first(std::vector<row>& rows, std::size_t count, bool backwards) {
  const auto end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(count, rows.size()));
  std::partial_sort(rows.begin(), end, rows.end(), [backwards](const row& left, const row& right) {
    return backwards ? left.key > right.key : left.key < right.key;
  });
  rows.erase(end, rows.end());
}

} // namespace reeve
