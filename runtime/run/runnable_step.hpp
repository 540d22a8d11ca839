#pragma once

#include "runtime/kernel/messages.hpp"
#include "runtime/model/step_kind.hpp"
#include "runtime/policy/guarded_value.hpp"
#include "runtime/records/cursor.hpp"
#include "runtime/run/action.hpp"

namespace reeve {

struct active_step;
class run_state;
struct revision;
struct wanted_changes;
struct workspace_view;

/// How a kind of step runs. The run itself deals with what all steps share: `if`, reuse in a retry,
/// deadlines, approvals once they are asked for, and cancellation.
///
/// Only `begin` is required. The other hooks are called only on a kind that has given cause for
/// them, such as `on_result` after a call. A hook keeps its progress in the cursor and in rows,
/// since the next one may run after a restart.
class runnable_step : public step_kind {
public:
  /// Ends the step, makes a call, or leaves the cursor in a phase that waits. It is called whenever
  /// the cursor is `ready`: at first, and again after an approval, a backoff or a nested step.
  virtual void begin(const active_step& step) const = 0;
  /// The step's own call has ended, or was cut off by a crash.
  virtual void on_result(const active_step& step, const call_outcome& outcome) const;
  /// The step was `sleeping` or `awaiting_event`, and its wake time has come.
  virtual void on_wake(const active_step& step) const;
  /// A cursor that the step opened, for a nested list or a tool call, has ended. This removes it.
  virtual void on_inner_end(const active_step& step, cursor& inner,
                            const std::optional<run_error>& error) const;

  [[nodiscard]] virtual bool takes_event(std::string_view /*name*/) const { return false; }
  /// The run was sent an event, and this is the first step in the definition that takes it. The
  /// step may not have begun. This also responds to the request.
  virtual void on_event(run_state& run, const feed_event& event) const;

  /// What templates see as `item` in the nested list of that index. `address` is this step's.
  [[nodiscard]] virtual guarded_value load_item(run_state& run, const std::string& address,
                                                std::uint32_t index) const;
  /// What templates see as its `items` or `left_out`.
  [[nodiscard]] virtual guarded_value load_list(run_state& run, const std::string& address,
                                                std::string_view field) const;
  /// A step that `has_items` is about to end, or its run is, before they are all done.
  virtual void give_up_items(const active_step& step) const;
  /// Makes an approver's changes. It may throw `unfit_change`, and so does failing the step.
  [[nodiscard]] virtual revision revise(const active_step& step, wanted_changes wanted) const;
  /// Fails the step if its call, or one in its lists, would not fit its schema or the guardrails.
  /// It makes no call.
  virtual void check_call(const active_step& /*step*/) const {}
  /// The tool that the cursor calls. Both names are empty if it calls none.
  [[nodiscard]] virtual tool_grant called_tool(const active_step& /*step*/) const { return {}; }

  /// What is known of this step's action when `outer`, a step around it, asks for approval. None if
  /// `outer` has failed, or waits for a connector's tools.
  [[nodiscard]] virtual std::optional<foreseen_action> foresee(const active_step& /*outer*/,
                                                               const step& /*spec*/) const {
    return foreseen_action{};
  }
  /// What that action will send, as an object. Templates that are not known yet stay as written.
  [[nodiscard]] virtual result<json::value>
  preview(const workspace_view& workspace, const scope& data, const path_test& is_known) const;
  /// Tells an approver what the step has taken over from the run that this one retries.
  [[nodiscard]] virtual std::string describe_reuse(const active_step& /*step*/,
                                                   const run_id& /*earlier*/) const {
    return {};
  }
};

inline const runnable_step& runnable(const step& spec) {
  return static_cast<const runnable_step&>(*spec.kind);
}

} // namespace reeve
