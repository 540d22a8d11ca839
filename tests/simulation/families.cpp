#include "tests/simulation/families.hpp"

namespace reeve::simulation {

void families::see_new_child(const run_record& child, std::size_t fresh_starts) {
  const auto parent = runs_->find(child.parent.value());
  require(parent != runs_->end(), "acted before the commit: the caller of {} is not stored",
          to_string(child.id));
  // A child that a person has retried keeps its parent, but nobody waits for it.
  if (child.retry_of && !child.caller)
    return play_->note("child that a person retried");
  require(called_[parent->first].insert(child.title).second, "repeated: {} called {} twice",
          to_string(parent->first), child.title);
  require(child.retry_of || first_tries_by_title_[child.title]++ <= fresh_starts,
          "repeated: a retry of its caller made the child {} anew", child.title);
  play_->note(child.retry_of          ? "child that was retried with its caller"
              : !child.caller         ? "child that nobody waits for"
              : parent->second.parent ? "child of a child"
                                      : "child");
}

void families::see_ended(const run_record& run, bool is_blamed) {
  require(run.holds.empty() && run.cursors.empty(), "{} has ended, and still holds money or a step",
          to_string(run.id));
  if (is_blamed)
    has_blamed_caller_ |= run.automation != "poison";
  else
    require_children_ended(run.id);
  if (run.caller && run.error)
    play_->note(fmt::format("child ended: {}", name_of(run.error->cause)));
  if (run.caller && is_deleted(run.parent.value()))
    play_->note("child that outlived its caller's automation");
  if (run.error && run.error->message.find("its automation was deleted") != std::string::npos)
    play_->note("caller that outlived its child's automation");
}

void families::require_children_ended(const run_id& caller) const {
  for (const auto& [id, run] : *runs_)
    require(!run.caller || run.parent != caller || has_ended(run.status) || is_deleted(id),
            "orphaned: {} no longer waits for its child {}, which is {}", to_string(caller),
            to_string(id), name_of(run.status));
}

std::vector<run_id> families::payers_for(const run_id& run) const {
  std::vector payers{run};
  while (runs_->at(payers.back()).caller)
    payers.push_back(runs_->at(payers.back()).parent.value());
  return payers;
}

money families::total_cost() const {
  // These two pay for nothing of their own, and a deletion keeps their children's costs from them.
  const auto is_left_out = [](const run_record& run) {
    return run.automation == "fleeting" || run.automation == "visitor";
  };
  money total = 0;
  for (const auto& [id, run] : *runs_)
    if (!is_left_out(run) && (!run.caller || is_left_out(runs_->at(run.parent.value()))))
      total += run.cost;
  return total;
}

} // namespace reeve::simulation
