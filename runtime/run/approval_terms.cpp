#include "runtime/run/approval_terms.hpp"

#include "runtime/definition/automation.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/run/callers.hpp"

namespace reeve {
namespace {

/// A nested step without an `approval` of its own asks under that of the nearest step around it,
/// since their approval was meant to cover it.
const approval_rule* rule_in_force(const active_step& step) {
  if (step.spec.approval)
    return &*step.spec.approval;
  const auto& nest = step.at.nest;
  for (auto depth = step.at.tool ? 0 : nest.size(); depth-- > 0;)
    if (const auto& rule = step.run.outer_step(nest, depth).approval)
      return &*rule;
  return nullptr;
}

} // namespace

std::vector<std::uint64_t> savers_of(run_state& run) {
  const auto version = [&run](std::uint32_t number) {
    return load_existing<saved_definition>(run.ctx.rows,
                                           keys::version(run.record.id.owner(), number));
  };
  auto savers = lineage_of(run).savers;
  const auto own = version(run.record.version);
  savers.push_back(own.saved_by.number);
  if (own.relabels != 0)
    savers.push_back(version(own.relabels).saved_by.number);
  return savers;
}

void set_terms(const active_step& step, approval_record& approval) {
  const auto* rule = rule_in_force(step);
  if (rule == nullptr)
    return;
  auto& terms = approval.terms;
  approval.approvers = rule->approvers;
  terms.quorum = rule->quorum;
  if (const auto& starters = step.run.record.starters; rule->excludes_starter)
    terms.excluded = starters.empty() ? savers_of(step.run) : starters;
  if (rule->escalation) {
    terms.escalate_to = rule->escalation->to;
    terms.escalates_at = step.time() + rule->escalation->after;
  }
  if (!step.spec.approval || approval.kind == approval_kind::in_doubt)
    return;
  if (rule->expires_after)
    approval.expires_at = step.time() + *rule->expires_after;
  if (approval.kind != approval_kind::step)
    return;
  terms.continues_on_reject = rule->continues_on_reject;
  if (!rule->inputs.empty())
    terms.inputs = to_json(describe_inputs(rule->inputs));
  // What has been sent may only be sent again as it was.
  if (step.spec.kind->traits().nests != nesting::items && step.record().may_have_written())
    return;
  terms.may_drop = rule->may_drop;
  for (const auto& place : rule->edit)
    terms.edit.push_back(place.to_string());
}

instant next_change_of(const approval_record& approval) {
  return std::min(approval.expires_at, approval.is_escalated ? never : approval.terms.escalates_at);
}

} // namespace reeve
