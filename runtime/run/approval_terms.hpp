#pragma once

#include "runtime/run/active_step.hpp"

/// Who may decide an approval, and what else they may do.
namespace reeve {

/// Fills in the approvers, the terms and the expiry of an approval that the step is about to ask.
void set_terms(const active_step& step, approval_record& approval);

/// Whoever saved the run's version, or that of one of its callers.
std::vector<std::uint64_t> savers_of(run_state& run);

/// When time next changes a pending approval.
instant next_change_of(const approval_record& approval);

} // namespace reeve
