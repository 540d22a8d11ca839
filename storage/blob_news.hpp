#pragma once

#include "runtime/rows/row.hpp"

#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace reeve {

struct fenced_batch;

/// Tells the sweep where a blob may have fallen out of use. These are only hints: what a crash or
/// an overflow loses, the sweep's slow pass finds. Safe on any thread.
class blob_news {
public:
  struct report {
    bool has_commits = false;
    std::vector<key_range> erased;
    std::vector<std::string> written; ///< Digests. The batch that names one may never commit.
  };

  static constexpr std::size_t most_hints = 20'000;

  void note_commit(std::span<const fenced_batch> batches);
  void note_written(std::string digest);
  /// What has happened since the last call.
  report take();

private:
  std::mutex mutex_;
  report untaken_;
};

} // namespace reeve
