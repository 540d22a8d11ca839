// How a run's JavaScript gets to a worker, and its results back.

#include "actors/shard_host.hpp"

#include "runtime/kernel/script_runner.hpp"

namespace reeve {

std::vector<effects::evaluate> shard_host::take_evaluations(std::vector<effect>& effects) {
  std::vector<effects::evaluate> taken;
  for (auto& one : effects)
    if (auto* wanted = std::get_if<effects::evaluate>(&one))
      taken.push_back(std::move(*wanted));
  return taken;
}

/// Results that come after the shard lease has ended are dropped; the next owner evaluates again.
void shard_host::evaluate(effects::evaluate& wanted, const shard_lease& held) {
  node_->scripts().run(
      to_bytes(wanted.run), wanted.owner, std::move(*wanted.job),
      in_flight_.while_open([this, held, run = wanted.run, plan = std::move(wanted.plan),
                             ticket = std::move(wanted.ticket)](script_results results) mutable {
        if (begin_work_in(held))
          tree_->route(run_message{run,
                                   scripts_finished{std::move(plan), std::move(results)},
                                   {.ticket = std::move(ticket)}});
      }));
}

} // namespace reeve
