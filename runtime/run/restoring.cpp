#include "runtime/run/restoring.hpp"

#include "runtime/run/action_results.hpp"
#include "runtime/run/approvals.hpp"

#include <fmt/core.h>

namespace reeve {

bool doubt_after_restore(const active_step& step, const action& planned, std::string shown) {
  if ((!step.run.record.restored && !step.at.restored) || !planned.changes_the_outside())
    return false;
  const auto rule = step.spec.on_interrupt.value_or(planned.idempotent ? interrupt_rule::retry
                                                                       : interrupt_rule::ask);
  if (rule == interrupt_rule::retry)
    return false;
  step.progress().last.harm = std::max(planned.facts.harm, action_class::write);
  mark_as_made(step);
  step.record().outcome_unknown = true;
  constexpr std::string_view unknown =
      "this run was restored from a backup, and the write may have happened since that was taken";
  if (rule == interrupt_rule::fail)
    step_failed(step, error_cause::interrupted, std::string{unknown});
  else
    ask_approval(step, {approval_kind::in_doubt, std::move(shown),
                        fmt::format("Step {} is in doubt: {}. Approve to make it, approve with "
                                    "skip to go on without it, or reject to stop the run.",
                                    step.address(), unknown)});
  return true;
}

void settle_restore_doubt(run_state& run, cursor& approved) {
  if (!approved.step.call.last.is_write())
    return;
  if (std::exchange(run.record.restored, false))
    for (auto& at : run.record.cursors)
      at.restored = !at.step.loop && !at.step.agent;
  approved.restored = false;
}

} // namespace reeve
