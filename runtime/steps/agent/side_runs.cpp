#include "runtime/steps/agent/side_runs.hpp"

#include "runtime/base/text.hpp"
#include "runtime/records/step.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/steps/agent/agent.hpp"
#include "runtime/steps/agent/checks.hpp"

#include <fmt/format.h>

namespace reeve {
namespace {

constexpr std::uint32_t turns_of_check = 12;
constexpr std::size_t longest_work = 1000;

/// The second step of a check. No definition can name this kind.
struct question_step final : runnable_step {
  void begin(const active_step& step) const override { put_question(step); }
};

std::vector<step> steps_of_check(const autopilot_stimulus& watch) {
  auto agent = std::make_shared<agent_step>();
  agent->model = watch.model;
  agent->tools = watch.tools.value_or(std::vector<tool_grant>{});
  agent->max_turns = turns_of_check;
  return {{.id = std::string{check_step_id}, .kind = std::move(agent)},
          {.id = "question",
           .kind = std::make_shared<question_step>(),
           .approval = approval_rule{.expires_after = watch.question_lapses_after}}};
}

std::string describe_work(const automation_definition& automation) {
  std::vector<std::string> descriptions;
  for_each_step(automation.steps, [&](const step& one, const std::string& /*path*/) {
    descriptions.push_back(one.kind->describe(one));
  });
  return shorten(fmt::format("{}", fmt::join(descriptions, "; ")), longest_work);
}

} // namespace

automation_definition as_check(automation_definition automation) {
  automation.work = describe_work(automation);
  automation.steps.clear();
  automation.has_on_failure = false;
  automation.output.reset();
  automation.thread.reset();
  automation.budget.count_approval_time = false;
  // An edit may have ended the watching, and a check that is still open is held to its controls.
  if (const auto* watch = automation.autopilot())
    automation.steps = steps_of_check(*watch);
  return automation;
}

automation_definition as_reply(automation_definition automation) {
  auto reply = std::make_shared<agent_step>();
  bool runs_commands = false;
  for_each_step(automation.steps, [&](const step& one, const std::string& /*path*/) {
    if (const auto* agent = kind_if<agent_step>(one)) {
      reply->model = agent->model;
      reply->tools = agent->tools;
      // It names no file of its own, but sees those of the thread.
      reply->files = agent->files ? std::optional{value_template{}} : std::nullopt;
    } else {
      runs_commands |= one.kind->traits().uses_sandbox;
    }
  });
  if (runs_commands)
    reply->tools.push_back({std::string{sandbox_name}});
  automation.steps = {{.id = "reply", .kind = std::move(reply)}};
  automation.has_on_failure = false;
  automation.output.reset();
  automation.thread.reset();
  automation.budget.daily.reset();
  return automation;
}

} // namespace reeve
