#pragma once

#include "runtime/model/script_job.hpp"

/// How the tasks of a `script_job` belong to a run's steps.
namespace reeve {

struct planned_script {
  std::uint32_t task = 0;
  /// If it reads anything hidden: the task that evaluates it again over the masks.
  std::optional<std::uint32_t> masked_task;
  /// It names a hidden value itself. Then even a result that the masks give too may betray that.
  bool hides_all = false;
};

/// One `script_group`, for one item or round.
struct planned_group {
  std::string key;
  std::vector<planned_script> scripts; ///< In the group's order.
  /// The ids of steps that had not finished, each with the task whose result stood for its output.
  /// The group's results are of no use unless those steps came to give just that.
  std::vector<std::pair<std::string, std::uint32_t>> assumes;
  /// The workspace's `resources_tag`, if it has read variables for an item that had not begun.
  std::optional<std::uint64_t> variables_as_of;

  [[nodiscard]] std::uint32_t last_task() const {
    return scripts.back().masked_task.value_or(scripts.back().task);
  }
};

struct evaluation_plan {
  std::uint64_t token = 0;
  std::uint64_t epoch = 0;
  std::vector<planned_group> groups;
  std::size_t needed = 0; ///< How many of them a step waits for. The others work ahead.
};

/// Results that no step has taken yet.
struct evaluated_group {
  std::shared_ptr<const planned_group> plan;
  script_results results; ///< Of the whole job.
};

} // namespace reeve
