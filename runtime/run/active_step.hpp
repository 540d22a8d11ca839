#pragma once

#include "runtime/run/run_scope.hpp"

namespace reeve {

/// The step under a cursor, or a tool call of that step. Finishing or failing it may remove the
/// cursor, so that comes last.
struct active_step {
  active_step(run_state& owner, cursor& place)
      : run(owner), at(place), spec(owner.step_at(place)) {}

  run_state& run;
  cursor& at;
  const step& spec;

  [[nodiscard]] const std::string& address() const { return at.step.address; }
  [[nodiscard]] step_record& record() const { return run.edit_step(address()); }
  [[nodiscard]] call_progress& progress() const { return at.step.call; }
  [[nodiscard]] run_scope data() const { return {run, at.nest}; }
  [[nodiscard]] instant time() const { return run.ctx.now; }
  void note(const entries::entry& entry) const { run.note(address(), entry); }
  /// The key of one of the step's own rows.
  [[nodiscard]] std::string key(keys::run_part which, std::uint64_t number = 0) const {
    return keys::part(run.record.id, which, address(), number);
  }
};

/// Whether the step, or one around it, is `sensitive`.
bool is_sensitive(const active_step& step);

/// The step that picked the tool call.
active_step caller_of(const active_step& call);
/// The step in whose nested list the cursor is.
active_step parent_of(run_state& run, const cursor& inner);

/// Notes that the step's call has done its work, so that a retried run does not repeat a write.
void mark_as_made(const active_step& step);
/// Notes that the step may have changed something beyond its run.
void mark_as_written(const active_step& step);
/// The part of that which is not in the step's own row.
void note_write(run_record& run, const cursor& writer);
/// See `step_record::has_left_mark`.
void note_mark(const active_step& step);

} // namespace reeve
