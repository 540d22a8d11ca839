#pragma once

#include "runtime/definition/expressions.hpp"
#include "runtime/model/automation.hpp"

#include <array>
#include <span>

namespace reeve {

struct step_table;

namespace reading {

/// Where in the definition a step stands.
struct step_position {
  const step_table* kinds = nullptr;
  step_standings* standings = nullptr;
  bool in_each = false; ///< `item` and `index` exist here.
  std::string_view id;  ///< Of the step, once that is read.
  /// The kind of the nearest step around it whose lists can run side by side. Empty if none can.
  std::string_view concurrent_in;
  script_group* scripts = nullptr; ///< The step's own.
  bool after_failure = false;      ///< It is one of the steps of `on_failure`.
  bool in_poll = false;            ///< It is the read of a poll.

  [[nodiscard]] visibility sees() const {
    return {.steps = standings,
            .in_each = in_each,
            .scripts = scripts,
            .after_failure = after_failure,
            .in_poll = in_poll};
  }
};

/// Reads a list of steps. `at` is the position that they all share.
std::vector<step> read_step_list(const field& source, const step_position& at);

/// The same for a list that is nested in the step at `at`, and must not be empty.
std::vector<step> read_nested_steps(const field& source, const step_position& at);
/// Gives the steps, and those nested in them that can be named, that standing.
void set_standing(std::span<const step> steps, const step_position& at, step_standing standing);

/// Finishes the object that holds a kind's own keys, and refuses any key that all steps share.
void finish_kind(object_reader& keys);

} // namespace reading

/// How one kind of step is read.
struct step_reader {
  std::string_view key; ///< A step that has this key is of this kind.
  /// Reads the key's value. It reports any faults on that field, and still gives a placeholder
  /// step.
  step_kind_ptr (*read)(const reading::field& source, const reading::step_position& at) = nullptr;
  bool takes_null = false; ///< Otherwise a key whose value is null counts as absent.
  /// The kind's own keys that make up `step::target`.
  std::array<std::string_view, 2> target_keys{};
  /// Finds the nested lists of steps in the key's unchecked value, so that all ids are known before
  /// the first step is read.
  std::vector<const json::value*> (*find_lists)(const json::value& source) = nullptr;
};

/// The kinds of step that there are. runtime/steps/table.cpp has the table, and hands it down to
/// the code that reads definitions.
struct step_table {
  std::span<const step_reader* const> readers;
  /// Makes the kind of a step that has only an `approval`.
  step_kind_ptr (*make_gate)() = nullptr;
  /// Makes the kind of the step that holds the steps of `on_failure`.
  step_kind_ptr (*make_on_failure)(std::vector<step> steps) = nullptr;
  /// Reads the step that a top-level `prompt` stands for.
  step_kind_ptr (*read_prompt)(reading::object_reader& top, const reading::field& prompt,
                               const reading::visibility& sees) = nullptr;
  /// Makes the kind of the one step of `type: mcp`.
  step_kind_ptr (*make_served_tool)(std::vector<tool_grant> tools) = nullptr;
  /// These two make the definitions that an automation's checks and replies run.
  automation_definition (*as_check)(automation_definition automation) = nullptr;
  automation_definition (*as_reply)(automation_definition automation) = nullptr;
  /// Reads the steps of a poll from its stimulus, and makes the definition that it runs.
  void (*read_poll)(reading::object_reader& keys, const step_table& kinds,
                    poll_stimulus& poll) = nullptr;
  automation_definition (*as_poll)(automation_definition automation) = nullptr;
};

} // namespace reeve
