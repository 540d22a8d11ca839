#include "runtime/automation/automation_turn.hpp"

#include "runtime/records/sealed_payload.hpp"
#include "runtime/run/run_secrets.hpp"

#include <algorithm>

namespace reeve {
namespace {

/// Null if the run is too old to count.
day_tally* tally_for(activity_record& activity, const run_id& run, instant now) {
  const auto first = first_tallied_day(now);
  std::erase_if(activity.days, [first](const day_tally& tally) { return tally.day < first; });
  const instant day = std::chrono::floor<std::chrono::days>(run.stamp);
  if (day < first)
    return nullptr;
  const auto found = std::find_if(activity.days.begin(), activity.days.end(),
                                  [day](const day_tally& tally) { return tally.day == day; });
  return found != activity.days.end() ? &*found : &activity.days.emplace_back(day_tally{day});
}

} // namespace

automation_turn::automation_turn(turn& current, automation_record stored)
    : now(current), record(std::move(stored)),
      activity(load<activity_record>(now.rows, keys::activity(id())).value_or(activity_record{})) {}

const automation_version& automation_turn::version() {
  if (!version_)
    version_ = now.node.definitions().get(now.rows, id(), record.version);
  return *version_;
}

std::optional<payload_record> automation_turn::seal(const payload_record& came,
                                                    const json::value& value) {
  return seal_payload(came, value, record.version,
                      masker_for(now.workspaces->at(record.workspace), version()),
                      now.node.sealer());
}

instant automation_turn::next_stamp() {
  activity.last_stamp = std::max(now.now, activity.last_stamp + duration{1});
  return activity.last_stamp;
}

notice automation_turn::own_notice(instant due, notice_kind kind, std::string topic) const {
  return {due, kind, {instant{}, id()}, std::move(topic)};
}

void automation_turn::count_run(const run_id& run) {
  activity.last_run = run.stamp;
  if (auto* tally = tally_for(activity, run, now.now))
    ++tally->runs;
}

void automation_turn::count_report(const run_id& run, const run_report& report) {
  add_cost(activity.cost, report.new_cost);
  if (auto* tally = report.rehearsal ? nullptr : tally_for(activity, run, now.now)) {
    tally->succeeded += report.status == run_status::succeeded ? 1 : 0;
    tally->failed += report.status == run_status::failed ? 1 : 0;
  }
}

void automation_turn::save() {
  now.rows.put(keys::activity(id()), activity);
}

} // namespace reeve
