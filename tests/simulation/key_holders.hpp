#pragma once

#include "runtime/records/state.hpp"
#include "tests/simulation/disk.hpp"

namespace reeve::simulation {

/// Checks who holds each key of `once_by`, and how it passes from one run to the next.
class key_holders {
public:
  explicit key_holders(stage& play) : play_(&play) {}

  void see(const std::string& row, const row_change& change);
  /// A write is leaving for the item with that key.
  void require_held(const std::string& key, const run_id& writer) const;
  /// `is_done` says whether the write of a key has succeeded, or a person chose to go on without.
  void check_at_the_end(const std::function<bool(const std::string&)>& is_done) const;

private:
  stage* play_;
  /// By the key of the row.
  std::map<std::string, once_record> stored_;
};

} // namespace reeve::simulation
