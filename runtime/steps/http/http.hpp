#pragma once

#include "runtime/definition/step_reader.hpp"
#include "runtime/model/request_template.hpp"
#include "runtime/run/runnable_step.hpp"

namespace reeve {

/// `http`: sends a request, and gives `{status, headers, body}`.
struct http_step final : runnable_step {
  request_template request;
  std::vector<int> accept;
  std::optional<pagination> paginate;
  action_class classed_as = action_class::read; ///< `class`, or else the method's.
  bool class_is_declared = false;
  bool has_key_header = false; ///< It writes out an `Idempotency-Key`.
  bool wants_file = false;     ///< `response: file`
  money cost = 0;

  [[nodiscard]] step_traits traits() const override;
  [[nodiscard]] std::string describe(const step& spec) const override;
  void begin(const active_step& step) const override;
  void on_result(const active_step& step, const call_outcome& outcome) const override;
  [[nodiscard]] revision revise(const active_step& step, wanted_changes wanted) const override;
  void check_call(const active_step& step) const override;
  [[nodiscard]] std::optional<foreseen_action> foresee(const active_step& outer,
                                                       const step& spec) const override;
  [[nodiscard]] result<json::value> preview(const workspace_view& workspace, const scope& data,
                                            const path_test& is_known) const override;
};

extern const step_reader http_reader;

} // namespace reeve
