#pragma once

#include "runtime/automation/automation_turn.hpp"

/// Making runs: the one path that every trigger takes.
namespace reeve {

struct run_request {
  trigger_facts trigger;
  const payload_record& stored;
  payload_value value;
  bool rehearsal = false;
  /// For a retry: the run it takes over from, and the steps it brings along, by address.
  std::optional<run_id> retry_of;
  std::vector<std::pair<std::string, step_record>> carried_steps;
  std::optional<run_id> sandbox_of;
  std::optional<thread_seat> thread;
  bool is_guarded = false; ///< `stored` has already been sealed, if it holds a secret.
};

/// Why `concurrency` let no run start.
struct turned_away {
  bool queue_is_full = false; ///< Otherwise `on_limit` is `skip`.
  std::string reason;
};

/// Makes a run and, unless it has to queue, takes its first steps in the same batch. Writes nothing
/// if it is turned away.
result<run_record, turned_away> make_run(automation_turn& automation, run_request request);

/// `make_run` for a request whose reply is the run.
std::optional<run_id> make_run_and_answer(automation_turn& automation, run_request request);

/// Counts what a run reports, and frees its place if it has ended.
void take_report(automation_turn& automation, const run_id& run, const run_report& report);

void start_on_demand(automation_turn& automation, const start_run& command);

/// A fixed-size name for a rendered `key`. Requests that it cannot be rendered for share one name.
std::string group_of(const automation_turn& automation, const std::optional<text_template>& key,
                     const run_request& request);

} // namespace reeve
