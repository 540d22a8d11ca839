#include "runtime/automation/authority.hpp"

#include "runtime/records/stored_text.hpp"
#include "runtime/workspace/admins_word.hpp"
#include "runtime/workspace/approvers.hpp"
#include "runtime/workspace/salvage.hpp"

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

bool rests_on_admins_word(automation_turn& automation) {
  const auto& version = automation.version();
  const auto& workspace = automation.now.workspaces->at(automation.record.workspace);
  return version.by_admin &&
         (!version.admin_only.empty() || !loosened_autonomy(version.definition.autonomy).empty() ||
          !granted_by_admin(workspace, version.definition, version.references).empty());
}

} // namespace

bool may_set_autonomy(turn& now, const autonomy_rules& rules) {
  auto loosened = now.caller->is_admin() ? findings{} : loosened_autonomy(rules);
  if (loosened.empty())
    return true;
  auto reason =
      fmt::format("Only an admin may save this, since `{}` is below `ask`.", loosened.front().path);
  now.refuse(403, std::move(reason), std::move(loosened));
  return false;
}

bool settle_admins_word(turn& now, save_automation& command,
                        const std::optional<saved_definition>& before, saved_definition& next) {
  if (next.has_admins_word())
    return true;
  const bool had_word = before && before->has_admins_word();
  if (had_word && changes_only_labels(*before, next)) {
    next.relabels = before->relabels != 0 ? before->relabels : before->version;
    return true;
  }
  if (!may_set_autonomy(now, command.definition->autonomy))
    return false;
  auto& save = command.save;
  if (had_word && !save.needs_admin.empty()) {
    now.refuse(403,
               fmt::format("This automation rests on an admin's word, which your change would "
                           "lose: {}. You may change its titles and description; ask an admin to "
                           "save the rest.",
                           describe_fault(save.needs_admin.front())),
               save.needs_admin);
    return false;
  }
  std::ranges::copy(save.needs_admin, std::back_inserter(save.warnings));
  return true;
}

bool may_retry(automation_turn& automation, const retry_run& command) {
  auto& now = automation.now;
  if (!now.caller || now.caller->is_admin() || command.rehearsal ||
      !rests_on_admins_word(automation))
    return true;
  const auto run = load<run_record>(now.rows, keys::run(command.run));
  if (!run || run->rehearsal)
    return true;
  // A member's version could have given its steps any output, and passed any gate.
  if ((run->steps_begun > 0 || run->retry_of) &&
      !now.node.definitions().get(now.rows, automation.id(), run->version)->by_admin) {
    now.refuse(403, fmt::format("This run took its steps on version {}, which no admin saved, and "
                                "today's version rests on an admin's word. Start a new run, or "
                                "ask an admin to retry this one.",
                                run->version));
    return false;
  }
  if (!command.repeat_writes)
    return true;
  for (const auto& one : automation.definition().steps) {
    // From here on each step asks again.
    if (one.id == command.from_step)
      break;
    if (one.approval && !is_among(*now.caller, one.approval->approvers)) {
      now.refuse(403, fmt::format("That could repeat what step {} approved once, so it takes an "
                                  "admin or one of that step's `approvers`: {}.",
                                  one.id, fmt::join(one.approval->approvers, ", ")));
      return false;
    }
  }
  return true;
}

} // namespace reeve
