#include "runtime/automation/authority.hpp"

#include "runtime/access/admin_rights.hpp"
#include "runtime/access/approvers.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/records/stored_text.hpp"

#include "runtime/steps/table.hpp"
#include <fmt/format.h>

namespace reeve {
namespace {

bool changes_only_labels(const saved_definition& before, const saved_definition& next) {
  if (next.sealed_credentials != before.sealed_credentials)
    return false;
  const auto earlier = stored_json(before.resolved);
  const auto later = stored_json(next.resolved);
  if (same_but_for_labels(earlier, later))
    return true;
  // Saving fills in the defaults that came after the earlier version.
  const auto as_saved_today = read_automation({earlier}, {});
  return as_saved_today && same_but_for_labels(as_saved_today->resolved, later);
}

} // namespace

bool relies_on_admin_rights(automation_context& automation) {
  const auto& version = automation.version();
  const auto& workspace = automation.ctx.workspaces->at(automation.record.workspace);
  return version.by_admin &&
         (!version.admin_only.empty() || !loosened_autonomy(version.definition.autonomy).empty() ||
          !granted_by_admin(workspace, version.definition, version.references).empty());
}

bool may_set_autonomy(context& ctx, const autonomy_rules& rules) {
  auto loosened = ctx.caller->is_admin() ? diagnostics{} : loosened_autonomy(rules);
  if (loosened.empty())
    return true;
  auto reason =
      fmt::format("Only an admin may save this, since `{}` is below `ask`.", loosened.front().path);
  ctx.refuse(response_code::forbidden, std::move(reason), std::move(loosened));
  return false;
}

bool resolve_admin_rights(context& ctx, save_automation& command,
                          const std::optional<saved_definition>& before, saved_definition& next) {
  if (next.has_admin_rights())
    return true;
  const bool had_rights = before && before->has_admin_rights();
  if (had_rights && changes_only_labels(*before, next)) {
    next.relabels = before->relabels != 0 ? before->relabels : before->version;
    return true;
  }
  if (!may_set_autonomy(ctx, command.definition->autonomy))
    return false;
  auto& save = command.save;
  if (had_rights && !save.needs_admin.empty()) {
    ctx.refuse(response_code::forbidden,
               fmt::format("This automation relies on admin rights, which your change would "
                           "lose: {}. You may change its titles and description; ask an admin to "
                           "save the rest.",
                           describe_fault(save.needs_admin.front())),
               save.needs_admin);
    return false;
  }
  std::ranges::copy(save.needs_admin, std::back_inserter(save.warnings));
  return true;
}

bool may_retry(automation_context& automation, const retry_run& command) {
  auto& ctx = automation.ctx;
  if (!ctx.caller || ctx.caller->is_admin() || command.dry_run ||
      !relies_on_admin_rights(automation))
    return true;
  const auto run = load<run_record>(ctx.rows, keys::run(command.run));
  if (!run || run->dry_run)
    return true;
  // A member's version could have given its steps any output, and passed any gate.
  if ((run->steps_begun > 0 || run->retry_of) &&
      !ctx.node.definitions().get(ctx.rows, automation.id(), run->version)->by_admin) {
    ctx.refuse(response_code::forbidden,
               fmt::format("This run took its steps on version {}, which no admin saved, and "
                           "today's version relies on admin rights. Start a new run, or "
                           "ask an admin to retry this one.",
                           run->version));
    return false;
  }
  if (!command.repeat_writes)
    return true;
  const auto is_closed_to_caller = [&ctx](const step& one) {
    const auto& rule = one.approval;
    return rule &&
           (rule->quorum > 1 || rule->excludes_starter || !is_among(*ctx.caller, rule->approvers));
  };
  const auto& definition = automation.definition();
  for (const auto& one : std::span{definition.steps}.first(definition.own_steps())) {
    // From here on each step asks again.
    if (one.id == command.from_step)
      break;
    if (const auto* asker = first_step_where({&one, 1}, is_closed_to_caller)) {
      ctx.refuse(response_code::forbidden,
                 fmt::format("That could repeat what step {} approved once, so it takes an "
                             "admin{}.",
                             asker->id,
                             asker->approval->quorum > 1 || asker->approval->excludes_starter
                                 ? ""
                                 : fmt::format(" or one of that step's `approvers`: {}",
                                               fmt::join(asker->approval->approvers, ", "))));
      return false;
    }
  }
  return true;
}

} // namespace reeve
