#include "storage/blob_news.hpp"

#include "storage/store.hpp"

#include <utility>

namespace reeve {

void blob_news::note_commit(std::span<const fenced_batch> batches) {
  const std::lock_guard lock{mutex_};
  untaken_.has_commits = true;
  for (const auto& batch : batches)
    for (const auto& range : batch.changes->erased_ranges)
      if (untaken_.erased.size() < most_hints)
        untaken_.erased.push_back(range);
}

void blob_news::note_written(std::string digest) {
  const std::lock_guard lock{mutex_};
  if (untaken_.written.size() < most_hints)
    untaken_.written.push_back(std::move(digest));
}

blob_news::report blob_news::take() {
  const std::lock_guard lock{mutex_};
  return std::exchange(untaken_, {});
}

} // namespace reeve
