#pragma once

#include "runtime/records/run.hpp"

/// What passes between a run and the runs that it calls, which may be in other shards.
namespace reeve {

/// What a run holds while it waits for its child, so that the child must not wait for it.
struct caller_place {
  run_id run;
  std::optional<std::string> concurrency_group;
  std::optional<thread_id> thread;

  static auto fields(auto& self) { return std::tie(self.run, self.concurrency_group, self.thread); }
};

/// What binds a child from all the runs above it, as they were when it was called.
struct lineage_record {
  std::uint32_t depth = 0;             ///< How many runs are above it.
  std::vector<caller_place> waiting;   ///< Those that wait for it.
  std::vector<std::string> guardrails; ///< Each is a JSON list, as in a definition.
  /// By action class: for the child's steps, and for the calls that its agents pick.
  std::vector<autonomy_level> levels;
  std::vector<autonomy_level> agent_levels;
  std::string ask_me_before;
  bool by_admins = true;             ///< Admins saved all those guardrails.
  std::vector<std::uint64_t> savers; ///< The members who saved their versions.
  bool holds_once_key = false; ///< One that waits has called it for an item with a `once_by` key.

  static auto fields(auto& self) {
    return std::tie(self.depth, self.waiting, self.guardrails, self.levels, self.agent_levels,
                    self.ask_me_before, self.by_admins, self.savers, self.holds_once_key);
  }
};

struct child_request {
  std::string automation;
  bool only_describes = false; ///< It asks what the automation takes, and starts nothing.
  large_text input;            ///< JSON, masked.
  large_text sealed_input;     ///< The true one, if `input` hides any of it.
  bool waits = true;
  bool by_admin = false; ///< The caller's version.
  bool dry_run = false;
  trigger_facts trigger;
  lineage_record lineage;
  /// These four mean the same as in `run_record`.
  std::vector<std::uint64_t> starters;
  std::string key_seed;
  bool restored = false;
  std::uint64_t repeats_writes_for = 0;
  /// The child of the run that the caller retries, if it is to go on.
  std::optional<run_id> earlier;
  bool has_written = false; ///< That child may have.
  bool is_sensitive = false;
  std::vector<stored_file> files; ///< Those in the input.

  static auto fields(auto& self) {
    return std::tie(self.automation, self.only_describes, self.input, self.sealed_input, self.waits,
                    self.by_admin, self.dry_run, self.trigger, self.lineage, self.starters,
                    self.key_seed, self.restored, self.repeats_writes_for, self.earlier,
                    self.has_written, self.is_sensitive, self.files);
  }
};

/// Money that a child wants from its caller for one call, or has been lent.
struct child_hold {
  std::uint64_t number = 0;
  money least = 0;
  money most = 0;

  static auto fields(auto& self) { return std::tie(self.number, self.least, self.most); }
};

/// All that a caller needs to know of its child, so that only the latest report matters.
struct child_report {
  run_id caller;
  std::uint64_t call = 0;
  std::optional<run_id> child; ///< None if it was refused, or only described.
  run_status status = run_status::running;
  bool is_clock_running = true;
  money cost = 0;
  std::vector<child_hold> holds;
  bool wrote = false;
  // The rest is for the last report.
  std::optional<run_error> error;
  large_text output; ///< JSON, masked. For `only_describes`, the description and the inputs.
  large_text sealed_output;
  bool lacks_output = false; ///< A real run would have had one.
  std::uint32_t warnings = 0;
  bool has_passed_failure = false;
  bool has_left_mark = false;
  std::vector<stored_file> files; ///< Those in the output.

  static auto fields(auto& self) {
    return std::tie(self.caller, self.call, self.child, self.status, self.is_clock_running,
                    self.cost, self.holds, self.wrote, self.error, self.output, self.sealed_output,
                    self.lacks_output, self.warnings, self.has_passed_failure, self.has_left_mark,
                    self.files);
  }
};

/// A caller's answer to a `child_hold`.
struct loan {
  std::uint64_t hold = 0;
  money amount = 0;
  std::vector<capped_caller> capped;
  std::string refusal; ///< Empty if the money is lent.

  static auto fields(auto& self) {
    return std::tie(self.hold, self.amount, self.capped, self.refusal);
  }
};

} // namespace reeve
