#pragma once

#include "runtime/run/rendering.hpp"

/// What an approver changes in an action before they let it go.
namespace reeve {

/// Thrown through a decision whose changes cannot be made. That decision then stores nothing.
struct unfit_change : std::exception {
  explicit unfit_change(diagnostic why) : faults{std::move(why)} {}
  diagnostics faults;
};

struct wanted_changes {
  std::vector<replacement> edits;
  std::vector<std::uint32_t> drop; ///< In rising order, each once.
};

/// What came of them. Both lists are empty if they changed nothing.
struct revision {
  std::string action; ///< JSON, as an approver sees it now.
  json::array edits;  ///< Each has `path`, `from` and `to`, as they may be shown.
  json::array dropped;
};

/// Throws `unfit_change` for what the approval does not allow.
wanted_changes read_changes(const approval_record& approval, const decide_approval& command);

/// Checks edits of `current` against the step's `edit`, and removes those that change nothing.
/// Gives `revision::edits`. If `is_list_of_items`, the rule's paths begin within an item.
json::array check_edits(const active_step& step, const guarded_value& current,
                        std::vector<replacement>& edits, bool is_list_of_items);

/// Checks and stores edits of the value that `render` makes of `source`, so that `with_edits`
/// applies them from now on. If any changed something, asks `describe` for the action.
revision edit_value(const active_step& step, wanted_changes wanted, const value_template& source,
                    const renderer& render, const std::function<std::string()>& describe);

/// The template, with what approvers have changed in its value. Throws `unusable_value` if a change
/// no longer fits it.
value_template with_edits(const active_step& step, const value_template& source);

} // namespace reeve
