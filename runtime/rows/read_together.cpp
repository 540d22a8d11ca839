#include "runtime/rows/read_together.hpp"

#include "runtime/rows/transaction.hpp"

#include <numeric>

namespace reeve {

void read_together(row_source& from, std::size_t count,
                   const std::function<void(row_source& rows, std::size_t index)>& read) {
  const transaction::peek_function peek = [&from](const std::string& key) {
    return from.peek(key);
  };
  fetched_rows fetched;
  transaction rows{peek, fetched};
  rows.read_blobs_from(from);
  std::vector<std::size_t> left(count);
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    wanted_rows wanted;
    std::vector<std::size_t> unfinished;
    for (const auto index : left) {
      try {
        read(rows, index);
      } catch (const missing_rows& missing) {
        wanted.keys.insert(wanted.keys.end(), missing.keys.begin(), missing.keys.end());
        wanted.scans.insert(wanted.scans.end(), missing.scans.begin(), missing.scans.end());
        unfinished.push_back(index);
      }
    }
    if (!wanted.empty())
      fetched.add(from.fetch(wanted));
    left = std::move(unfinished);
  }
}

} // namespace reeve
