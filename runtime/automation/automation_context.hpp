#pragma once

#include "runtime/kernel/context.hpp"
#include "runtime/records/sealed_payload.hpp"

namespace reeve {

/// An automation during one decision.
class automation_context {
public:
  automation_context(context& current, automation_record stored);

  context& ctx;
  automation_record record;
  activity_record activity;

  [[nodiscard]] automation_id id() const { return record.id; }
  const automation_version& version();
  const automation_definition& definition() { return version().definition; }
  /// Gives what to store in place of a payload that holds a secret, or none if it holds none.
  std::optional<masked_payload> seal(const payload_record& came, const json::value& value);
  /// Whether that is not null, and was prepared for the present version and secrets.
  [[nodiscard]] bool can_use(const prepared_payload* prepared) const;
  /// Reads a payload that was prepared in vain, and gives it as it came.
  payload reopen(const payload_record& stored);
  /// Gives a unique timestamp. It is later than every earlier one, except those that were made
  /// while the clock was far ahead.
  instant next_stamp();
  /// Makes timestamps and daily tallies continue from the present time, after the clock has been
  /// set far back.
  void follow_clock();

  void count_run(const run_id& run);
  void count_report(const run_id& run, const run_report& report);

  /// Writes `activity`.
  void save();

private:
  version_ptr version_;
};

} // namespace reeve
