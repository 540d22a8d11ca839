#pragma once

#include "runtime/kernel/operations.hpp"
#include "storage/blob_store.hpp"
#include "storage/store.hpp"

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace reeve {

/// Removes the blobs that no row names. It checks uses against their rows, forgets those that no
/// longer hold, and removes a blob that is left with none.
///
/// It looks first where this node has erased ranges or written blobs. A slow pass over all uses and
/// blobs finds the rest: rows that were overwritten or have expired, and what a crash left. It
/// stores nothing, and every node may run one. For one thread.
class blob_sweep {
public:
  /// It counts time in steps, so that a jump of the clock does not hurry it.
  static constexpr duration between_steps = std::chrono::seconds{1};

  explicit blob_sweep(store& rows) : rows_(&rows), blobs_(&rows.blobs()) {}

  /// Does a bounded amount of work. Blocks, and may be called again after it has thrown.
  void step(instant now);

  /// As the last whole pass found them.
  [[nodiscard]] const blob_totals& totals() const { return totals_; }

private:
  struct pass {
    std::uint64_t first_step = 0;
    key_range rows_left{"", "\xff"};
    std::optional<std::string> last_digest = std::string{}; ///< None once all blobs are listed.
    blob_totals found;
  };

  void take_news();
  void check_erased_ranges();
  void go_on_with_pass();
  void list_next_blobs(pass& current);
  void settle_doubts();
  void settle(const std::vector<std::string>& digests);

  /// Checks the first uses in `rows`, which then is what is left. Returns how many it checked.
  std::size_t check_first_uses(key_range& rows, std::size_t enough);
  /// Forgets the uses that no longer hold, and returns the digests of the others.
  std::set<std::string> check(std::vector<blob_use> uses);
  void doubt(const std::string& digest);

  store* rows_;
  blob_store* blobs_;
  instant now_;
  std::uint64_t steps_ = 0;
  std::deque<key_range> erased_;
  /// The blobs that may be unused, each with the step from which it may be removed.
  std::map<std::string, std::uint64_t> doubts_;

  std::optional<pass> pass_;
  blob_totals totals_;
  bool may_have_changed_ = false; ///< Since the last pass began.
  std::uint64_t next_pass_if_changed_ = 0;
  std::uint64_t next_pass_if_idle_ = 0;
};

} // namespace reeve
