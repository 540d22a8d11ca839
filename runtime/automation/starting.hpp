#pragma once

#include "runtime/automation/automation_context.hpp"

/// Making runs: the one path that every trigger takes.
namespace reeve {

/// What a run that another has called takes from that.
struct call_origin {
  run_id parent;
  lineage_record lineage;
  std::optional<caller_link> link; ///< None if the parent does not wait.
  bool is_sensitive = false;
  std::vector<std::uint64_t> starters; ///< The parent's.
};

struct run_request {
  trigger_facts trigger;
  const payload_record& stored;
  payload_value value;
  bool dry_run = false;
  /// For a retry: the run it takes over from, and the steps it brings along, by address.
  std::optional<run_id> retry_of;
  std::vector<std::pair<std::string, step_record>> carried_steps;
  std::optional<run_id> sandbox_of;
  std::optional<thread_seat> thread;
  bool is_guarded = false; ///< `stored` has already been sealed, if it holds a secret.
  /// The next two fields mean the same as in `run_record`.
  std::string key_seed;
  bool restored = false;
  bool waits_alone = false; ///< It is a tick that does not queue behind another.
  std::string fails_with;   ///< If not empty, the run fails with this before its first step.
  error_cause fails_as = error_cause::step_error;
  /// If set, `value` is null, and nothing reads the payload.
  const prepared_payload* prepared = nullptr;
  const call_origin* origin = nullptr;
  /// The next four mean the same as in `run_record`. Whoever asks for the run is added to the
  /// first.
  std::vector<std::uint64_t> starters;
  std::optional<run_id> first_try;
  std::uint64_t repeats_writes_for = 0;
  bool may_have_written = false;
  std::vector<stored_file> carried_files; ///< For a retry: those that the earlier run held.
  /// For a retry: copies the other rows that its steps need, once the new run's id is known.
  std::function<void(const run_id&)> carry_parts;
  std::string warning;                    ///< If not empty, the run begins with it.
  std::optional<instant> reply_wanted_by; ///< As in `run_record`.
};

/// Why no run started.
struct turned_away {
  bool queue_is_full = false; ///< If so, a later try may succeed.
  std::string reason;
};

/// Makes a run and, unless it has to queue, takes its first steps in the same batch. Writes nothing
/// if it is turned away.
result<run_record, turned_away> make_run(automation_context& automation, run_request request);

/// `make_run` for a request whose reply is the run.
std::optional<run_id> make_run_and_respond(automation_context& automation, run_request request);

/// Adds a run's report to the automation's counts, and frees the run's place in its concurrency
/// group if it has ended.
void take_report(automation_context& automation, const run_id& run, const run_report& report);

/// A payload with the defaults of an automation's `inputs`, if it fits them.
result<payload, diagnostics> with_inputs(const std::vector<input_rule>& inputs, json::value given,
                                         std::string headers, std::vector<stored_file> files);
inline constexpr const char* unfit_for_inputs = "The body does not fit the automation's `inputs`.";

void start_on_demand(automation_context& automation, const start_run& command);

/// Gives the `key_seed` of the run for one slot, burst, event or check. A server that was restored
/// from a backup and makes that run again gets the same seed, and so the same idempotency keys.
std::string seed_for(const automation_context& automation, std::string_view occasion,
                     std::string_view which);
std::string seed_for(const automation_context& automation, std::string_view occasion,
                     instant which);

} // namespace reeve
