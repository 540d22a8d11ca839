#include "runtime/run/controls.hpp"

#include "runtime/automation/trust.hpp"
#include "runtime/policy/autonomy.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

controls autonomy_under(const active_step& step, const autonomy_rules& rules, action_class harm) {
  const auto& run = step.run.record;
  const bool swayable = step.at.tool && run.trigger.is_swayable();
  const auto level = level_for(rules, harm, swayable);
  if (level == autonomy_level::earn) {
    const auto trust = load_trust(step.run.now.rows, run.id.automation);
    const auto streak = run.version >= trust.since_version ? trust.streak : 0;
    if (streak >= rules.earn_after)
      return {};
    return {{},
            level,
            fmt::format("autonomy.write is earn, with {} of {} approvals in a row so far.", streak,
                        rules.earn_after)};
  }
  if (level != autonomy_level::ask)
    return {{}, level};
  if (level != level_for(rules, harm, false))
    return {
        {},
        level,
        "An agent's writes ask in a run that outside data started, unless autonomy.write is set."};
  return {{}, level, fmt::format("autonomy.{} is ask.", name_of(harm))};
}

} // namespace

std::vector<owned_rule> guardrails_of(run_state& run) {
  std::vector<owned_rule> rules;
  const auto add = [&](const std::vector<guardrail>& more, std::string_view owner) {
    for (const auto& rule : more)
      rules.push_back({&rule, owner});
  };
  add(run.workspace.settings.guardrails, "workspace");
  add(run.current_version().definition.guardrails, "automation");
  if (&run.version() != &run.current_version())
    add(run.version().definition.guardrails, "automation");
  return rules;
}

controls controls_for(const active_step& step, action_class harm) {
  auto& run = step.run;
  auto strictest = autonomy_under(step, run.version().definition.autonomy, harm);
  if (auto today = autonomy_under(step, run.current_version().definition.autonomy, harm);
      today.level > strictest.level)
    strictest = std::move(today);
  strictest.guardrails = guardrails_of(run);
  strictest.only_reads = run.record.id.role() == run_role::check;
  // Today's words, if there are any.
  for (const auto* version : {&run.version(), &run.current_version()})
    if (const auto* watch = version->definition.autopilot();
        run.record.trigger.must_ask_first && watch != nullptr && !watch->ask_me_before.empty())
      strictest.ask_me_before = watch->ask_me_before;
  return strictest;
}

} // namespace reeve
