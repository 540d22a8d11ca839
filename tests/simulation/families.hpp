#pragma once

#include "runtime/records/run.hpp"
#include "tests/simulation/stage.hpp"

#include <set>

namespace reeve::simulation {

/// Checks how runs call each other: a child is made once, and ends before the run that waits for
/// it.
class families {
public:
  /// Both must outlive it, and have each row before it is told of that row.
  families(stage& play, const std::map<run_id, run_record>& runs,
           const std::set<automation_id>& deleted)
      : play_(&play), runs_(&runs), deleted_(&deleted) {}

  /// `fresh_starts` is how often people have asked for steps of its order to be taken anew.
  void see_new_child(const run_record& child, std::size_t fresh_starts);
  /// A run that is blamed for crashes ends at once, and never hears what its children then cost.
  void see_ended(const run_record& run, bool is_blamed);
  /// Requires that no child that the run waited for is still at work.
  void require_children_ended(const run_id& caller) const;

  /// The runs whose caps count for a call of this one: itself, and all that wait for it.
  [[nodiscard]] std::vector<run_id> payers_for(const run_id& run) const;
  /// What the ledger must have been told. A caller's cost includes its children's.
  [[nodiscard]] money total_cost() const;
  /// If so, the ledger may have been told more than that.
  [[nodiscard]] bool has_blamed_caller() const { return has_blamed_caller_; }

private:
  [[nodiscard]] bool is_deleted(const run_id& run) const { return deleted_->contains(run.owner()); }

  stage* play_;
  const std::map<run_id, run_record>* runs_;
  const std::set<automation_id>* deleted_;
  /// The titles of each run's children.
  std::map<run_id, std::set<std::string>> called_;
  std::map<std::string, std::size_t> first_tries_by_title_;
  bool has_blamed_caller_ = false;
};

} // namespace reeve::simulation
