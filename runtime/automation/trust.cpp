#include "runtime/automation/trust.hpp"

namespace reeve {

trust_record load_trust(row_source& rows, automation_id automation) {
  return load<trust_record>(rows, keys::trust(automation)).value_or(trust_record{});
}

void take_trust_report(automation_turn& automation, const trust_report& report) {
  using enum trust_report::event;
  auto trust = load_trust(automation.now.rows, automation.id());
  // A plain gate has no class, so without a streak to end there is nothing to record.
  if (!report.harm && trust.streak == 0)
    return;
  if (report.harm) {
    auto& tally = trust.classes.at(static_cast<std::size_t>(*report.harm));
    ++(report.what == approved   ? tally.approved
       : report.what == rejected ? tally.rejected
                                 : tally.blocked);
  }
  if (report.what != approved)
    trust.streak = 0;
  else if (report.harm == action_class::write && report.version >= trust.since_version)
    ++trust.streak;
  automation.now.rows.put(keys::trust(automation.id()), trust);
}

void restart_trust(automation_turn& automation) {
  auto trust = load_trust(automation.now.rows, automation.id());
  trust.streak = 0;
  trust.since_version = automation.record.version;
  automation.now.rows.put(keys::trust(automation.id()), trust);
}

} // namespace reeve
