#pragma once

#include "runtime/kernel/shared_rows.hpp"

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace reeve {

/// Orders the decisions that use one shard's `shared_rows`, although they are made in parallel.
/// Nothing here is stored, because a crash also ends every decision that is under way. Safe on any
/// thread.
class conflict_fence {
public:
  /// A decision notes this before its first read.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

  /// Runs `submit`, which puts the decision's batch in the journal and says whether it did. Returns
  /// false instead if a row that the decision read has changed since `changes()` was `noted`. The
  /// caller must then drop what it has read, and decide again.
  template <class Submit>
  [[nodiscard]] bool pass(const shared_rows& used, std::uint64_t noted, const Submit& submit) {
    if (used.empty())
      return submit();
    const std::lock_guard lock{mutex_};
    if (may_have_changed(used.read, noted) || !submit())
      return false;
    // The count rises last, so that whoever notes the new count also reads the change.
    note(used.changed);
    return true;
  }

private:
  [[nodiscard]] bool may_have_changed(const std::vector<std::size_t>& rows,
                                      std::uint64_t noted) const;
  void note(const std::vector<std::size_t>& rows);

  std::mutex mutex_;
  std::atomic<std::uint64_t> changes_{0};
  std::uint64_t forgotten_ = 0; ///< The changes up to this one are not in `last_change_`.
  std::unordered_map<std::size_t, std::uint64_t> last_change_;
};

} // namespace reeve
