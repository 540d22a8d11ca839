#pragma once

#include "runtime/definition/step_reader.hpp"
#include "runtime/run/runnable_step.hpp"

namespace reeve {

/// `action`: calls one tool of a connector.
struct action_step final : runnable_step {
  std::string connector;
  std::string tool;
  value_template arguments; ///< `with`; an object, or a template that gives one.

  [[nodiscard]] step_traits traits() const override;
  [[nodiscard]] std::string describe(const step& spec) const override;
  [[nodiscard]] std::vector<named_connector> connectors() const override;
  void begin(const active_step& step) const override;
  void on_result(const active_step& step, const call_outcome& outcome) const override;
  [[nodiscard]] revision revise(const active_step& step, wanted_changes wanted) const override;
  void check_call(const active_step& step) const override;
  [[nodiscard]] tool_grant called_tool(const active_step& step) const override;
  [[nodiscard]] std::optional<foreseen_action> foresee(const active_step& outer,
                                                       const step& spec) const override;
  [[nodiscard]] result<json::value> preview(const workspace_view& workspace, const scope& data,
                                            const path_test& is_known) const override;
};

extern const step_reader action_reader;

} // namespace reeve
