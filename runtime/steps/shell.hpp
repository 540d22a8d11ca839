#pragma once

#include "runtime/definition/step_reader.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/steps/shell_files.hpp"

namespace reeve {

/// `shell`: runs a command in the run's sandbox.
struct shell_step final : runnable_step {
  std::string command; ///< `run`
  std::vector<std::pair<std::string, text_template>> environment;
  value_template input; ///< `stdin`; null if there is none.
  shell_files files;

  [[nodiscard]] step_traits traits() const override;
  void begin(const active_step& step) const override;
  void on_result(const active_step& step, const call_outcome& outcome) const override;
};

extern const step_reader shell_reader;

} // namespace reeve
