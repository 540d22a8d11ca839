#include "runtime/run/call_room.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/model/step_kind.hpp"

#include <algorithm>
#include <utility>

namespace reeve {
namespace {

void wait_for_room(run_state& run, cursor& at) {
  at.step.phase = step_phase::awaiting_room;
  if (&at != run.room.woken)
    run.note(
        at.step.address,
        entries::waiting{
            .reason =
                "this automation, or its workspace, has its share of the server's calls in use"});
}

bool are_at_one_step(run_state& run, const cursor& left, const cursor& right) {
  return !left.tool && !right.tool && left.position == right.position &&
         &run.step_at(left) == &run.step_at(right);
}

} // namespace

ticket_ptr claim_room(run_state& run, cursor& at, call_needs needs) {
  if (auto& granted = run.ctx.granted; granted && granted->covers(needs))
    return std::exchange(granted, nullptr);
  const work_owner owner{run.record.workspace, run.record.id.owner()};
  if (auto ticket = run.ctx.node.calls().claim(owner, needs))
    return ticket;
  wait_for_room(run, at);
  if (!std::exchange(run.room.is_used_up, true))
    run.ctx.effects.emplace_back(effects::wait_in_line{run.record.id, owner, std::move(needs)});
  return nullptr;
}

bool waits_behind_earlier_item(const active_step& step) {
  if (step.at.nest.empty() || !step.spec.kind->traits().makes_calls)
    return false;
  const auto* first = step.run.find_cursor([&](const cursor& at) {
    return &at == &step.at ||
           (at.step.phase == step_phase::awaiting_room && are_at_one_step(step.run, at, step.at));
  });
  if (first != &step.at)
    wait_for_room(step.run, step.at);
  return first != &step.at;
}

cursor* wake_for_room(run_state& run) {
  auto* at = run.room.is_used_up ? nullptr : run.first_in(step_phase::awaiting_room);
  if (at == nullptr || (!run.ctx.granted && run.ctx.node.calls().is_in_line(run.record.id)))
    return nullptr;
  at->step.phase = step_phase::ready;
  run.room.woken = at;
  return at;
}

} // namespace reeve
