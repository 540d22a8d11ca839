#include "runtime/steps/served_tool.hpp"

#include "runtime/formats/wording.hpp"
#include "runtime/run/action_pipeline.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/shared/redirects.hpp"
#include "runtime/steps/shared/results.hpp"
#include "runtime/steps/shared/tool_plans.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

json::value served_arguments(const active_step& step) {
  const auto* given = member(step.run.stimulus(), "arguments");
  return given != nullptr && !given->is_null() ? copy_of(*given) : json::object{};
}

struct served_tool_step final : runnable_step {
  std::vector<tool_grant> tools;

  [[nodiscard]] step_traits traits() const override {
    return {.makes_calls = true, .serves_agent = true};
  }

  [[nodiscard]] tool_grant called_tool(const active_step& step) const override {
    const std::string name{text_member(step.run.stimulus(), "tool")};
    if (name.starts_with(automation_tools))
      return {std::string{automation_tools}, name.substr(automation_tools.size())};
    const auto dot = name.find('.');
    return {name.substr(0, dot), dot == std::string::npos ? "" : name.substr(dot + 1)};
  }

  /// A run by hand, a replay or a retry may name any tool.
  [[nodiscard]] bool serves(const tool_grant& called) const {
    return !called.tool.empty() && std::ranges::any_of(tools, [&](const tool_grant& grant) {
      return grant.connector == called.connector &&
             (grant.tool.empty() || grant.tool == called.tool);
    });
  }

  void begin(const active_step& step) const override {
    const auto called = called_tool(step);
    if (!serves(called))
      return step_failed(step, error_cause::not_configured,
                         fmt::format("`stimulus.tool` is {}, which is not one of `tools`",
                                     reading::quote(called.spelling())));
    auto arguments = served_arguments(step);
    if (!check_arguments(step, arguments))
      return;
    if (has_mask(to_json(arguments)))
      return step_failed(step, error_cause::step_error,
                         fmt::format("the tool did not run: {} stands for a value that is hidden, "
                                     "and cannot be passed on",
                                     hidden_credential));
    auto planned = called.connector == automation_tools
                       ? plan_automation_call(called.tool, std::move(arguments))
                       : plan_tool(step, called.connector, called.tool, std::move(arguments));
    if (!planned)
      return;
    apply_redirect(step, *planned, false);
    act(step, *std::move(planned));
  }

  void on_result(const active_step& step, const call_outcome& outcome) const override {
    receive_result(step, outcome,
                   rules_of_called_tool(step, [&] { return served_arguments(step); }));
  }
};

} // namespace

step_kind_ptr make_served_tool(std::vector<tool_grant> tools) {
  auto made = std::make_shared<served_tool_step>();
  made->tools = std::move(tools);
  return made;
}

} // namespace reeve
