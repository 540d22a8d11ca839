#pragma once

#include "runtime/definition/expressions.hpp"
#include "runtime/run/active_step.hpp"

namespace reeve {

/// A `shell` step's `files` and `collect`.
struct shell_files {
  std::vector<std::pair<text_template, value_template>> by_path; ///< `files`, as an object.
  std::optional<value_template> all_at_once;                     ///< `files`, as one template.
  std::optional<value_template> collect;

  static shell_files read(reading::object_reader& keys, const reading::visibility& sees);

  [[nodiscard]] bool empty() const { return by_path.empty() && !all_at_once && !collect; }
  /// Adds `files` and `collect` to what guardrails and approvers see, if the step has them.
  [[nodiscard]] std::optional<fault> render_into(json::object& arguments, const scope& data) const;
};

/// Gives the request the files that such `arguments` name, also as `stdin`.
std::optional<fault> add_files(const active_step& step, const json::value& arguments,
                               sandbox_request& request);

} // namespace reeve
