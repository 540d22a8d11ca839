#include "runtime/run/active_step.hpp"

#include <algorithm>

namespace reeve {

bool is_sensitive(const active_step& step) {
  const auto& nest = step.at.nest;
  for (std::size_t depth = 0; depth < nest.size(); ++depth)
    if (step.run.outer_step(nest, depth).sensitive)
      return true;
  return step.run.record.is_sensitive || step.spec.sensitive || step.record().sensitive;
}

active_step caller_of(const active_step& call) {
  // A step's cursor comes before those of its tool calls.
  return {call.run,
          *call.run.find_cursor([&](const cursor& at) { return at.nest == call.at.nest; })};
}

active_step parent_of(run_state& run, const cursor& inner) {
  const auto outer = std::span{inner.nest}.first(inner.nest.size() - 1);
  auto* found =
      run.find_cursor([outer](const cursor& at) { return std::ranges::equal(at.nest, outer); });
  if (found == nullptr)
    throw unreadable_row{"a nested cursor has no step around it"};
  return {run, *found};
}

void mark_as_made(const active_step& step) {
  step.record().outcome_unknown = false;
  if (step.progress().last.is_write())
    mark_as_written(step);
}

void mark_as_written(const active_step& step) {
  step.record().wrote = true;
  if (step.at.tool)
    caller_of(step).record().wrote = true;
  note_write(step.run.record, step.at);
}

void note_mark(const active_step& step) {
  if (!step.run.record.dry_run)
    step.run.record.has_left_mark = step.record().has_left_mark = true;
}

void note_write(run_record& run, const cursor& writer) {
  run.may_have_written = true;
  if (writer.nest.empty())
    return;
  for (auto& at : run.cursors)
    at.may_have_written |= at.nest == writer.nest || writer.is_inside(at);
}

} // namespace reeve
