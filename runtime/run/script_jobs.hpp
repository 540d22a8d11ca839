#pragma once

#include "runtime/run/run_scope.hpp"

namespace reeve {

/// Puts together one job for a script worker: the groups that a step waits for, and then, to save
/// round trips, some that later steps and items will want.
class job_planner {
public:
  explicit job_planner(run_state& run) : run_(&run) {}

  /// Throws as `data` does.
  void add_needed(const script_group& group, const run_scope& data, duration cpu_limit);
  /// Adds the `code` steps that directly follow the one under `at`, if `group` is that step's own.
  /// In an `each`, adds the same for the next items, if they need nothing that is yet to come.
  /// Gives whether it added any for other items.
  bool work_ahead(const script_group& group, const cursor& at, duration cpu_limit);

  /// Of the inputs.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  script_job job;
  evaluation_plan plan;

private:
  struct planned_input {
    std::vector<std::string> place;
    std::uint32_t index = 0;
    std::optional<std::uint32_t> masked_index; ///< Set if any of it is hidden.
    bool is_value = true;                      ///< Otherwise it only says that an object is there.
    bool is_hidden_whole = false;
    bool is_in_answer = false; ///< As in `run_scope::script_read`.
  };
  /// The tasks whose results will be those steps' outputs, by the steps' ids.
  using outputs_to_come = std::vector<std::pair<std::string, std::uint32_t>>;

  void add(const script_group& group, const run_scope& data, duration cpu_limit,
           const outputs_to_come& assumed);
  /// False if a script needs what cannot be had yet.
  bool add_if_known(const script_group& group, const run_scope& data, duration cpu_limit,
                    const outputs_to_come& assumed);
  void add_following_code(const cursor& at, const run_scope& data);
  [[nodiscard]] bool can_be_read_ahead(const path& read, const run_scope& data,
                                       const outputs_to_come& assumed) const;
  std::vector<planned_input> inputs_of(const script_use& use, const run_scope& data,
                                       const outputs_to_come& assumed);
  std::optional<planned_input> input_for(const path& read, const run_scope& data);
  /// `name` is empty unless other jobs of this run are likely to need the value too.
  std::uint32_t add_value(std::vector<std::string> place, const json::value& value,
                          const std::string& name);

  run_state* run_;
  std::map<std::string, std::optional<planned_input>> shared_; ///< By what `input_for` names them.
  std::size_t bytes_ = 0;
  bool is_for_other_item_ = false;
};

/// The processor time that each of the step's scripts may take.
duration cpu_limit_of(const step& spec);

} // namespace reeve
