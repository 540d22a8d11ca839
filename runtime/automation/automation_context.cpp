#include "runtime/automation/automation_context.hpp"

#include "runtime/records/clock.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/run/run_secrets.hpp"

#include <algorithm>

namespace reeve {
namespace {

/// Gives the daily tally that the run counts toward, or null if the run is too old to count.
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

/// The first stamp of a run, a reply, a delivery or a thread that is not before `from`.
instant first_used_stamp(transaction& rows, automation_id id, instant from) {
  std::vector<scan_request> scans;
  for (auto first : {keys::run({from, id}), keys::run({from, series_of(id, run_role::reply)}),
                     keys::delivery({from, id}), keys::thread({from, id})}) {
    auto end = key_range::with_prefix(first.substr(0, keys::rest_offset)).end;
    scans.push_back({{std::move(first), std::move(end)}, 1});
  }
  rows.prefetch(scans);
  auto earliest = never;
  for (const auto& scan : scans)
    for (const auto& found : rows.scan(scan))
      earliest = std::min(earliest, stamp_at(found.key, keys::rest_offset));
  return earliest;
}

} // namespace

automation_context::automation_context(context& current, automation_record stored)
    : ctx(current), record(std::move(stored)),
      activity(load<activity_record>(ctx.rows, keys::activity(id())).value_or(activity_record{})) {
  ctx.owner = {record.workspace, id()};
}

const automation_version& automation_context::version() {
  if (!version_)
    version_ = ctx.node.definitions().get(ctx.rows, id(), record.version);
  return *version_;
}

std::optional<masked_payload> automation_context::seal(const payload_record& came,
                                                       const json::value& value) {
  return seal_payload(ctx.rows, came, value, record.version,
                      masker_for(ctx.workspaces->at(record.workspace), version()),
                      ctx.node.sealer());
}

bool automation_context::can_use(const prepared_payload* prepared) const {
  return prepared != nullptr && prepared->version == record.version &&
         prepared->resources_tag == ctx.workspaces->at(record.workspace).resources_tag;
}

payload automation_context::reopen(const payload_record& stored) {
  leave_light_tier();
  auto came =
      stored.sealed.empty() ? stored : open_payload(ctx.rows, stored, ctx.node.sealer()).record;
  auto value = decode_stored(ctx.rows, came.body);
  return {std::move(came), std::move(value)};
}

instant automation_context::next_stamp() {
  if (is_far_ahead(activity.last_stamp, ctx.now))
    follow_clock();
  auto stamp = std::max(ctx.now, activity.last_stamp + duration{1});
  while (stamp >= activity.next_used_stamp) {
    activity.next_used_stamp = first_used_stamp(ctx.rows, id(), stamp);
    if (activity.next_used_stamp == stamp)
      stamp += duration{1};
  }
  return activity.last_stamp = stamp;
}

void automation_context::follow_clock() {
  activity.clock_set_back_at = ctx.now;
  std::erase_if(activity.days, [this](const day_tally& tally) { return tally.day > ctx.now; });
  if (is_far_ahead(activity.last_stamp, ctx.now))
    activity.last_stamp = activity.next_used_stamp = ctx.now;
}

void automation_context::count_run(const run_id& run) {
  activity.last_run = run.stamp;
  if (auto* tally = tally_for(activity, run, ctx.now))
    ++tally->runs;
}

void automation_context::count_report(const run_id& run, const run_report& report) {
  add_cost(activity.cost, report.new_cost);
  if (auto* tally = report.dry_run ? nullptr : tally_for(activity, run, ctx.now)) {
    tally->succeeded += report.status == run_status::succeeded ? 1 : 0;
    tally->failed += report.status == run_status::failed ? 1 : 0;
  }
}

void automation_context::save() {
  activity.latest_time = std::max(activity.latest_time, ctx.now);
  ctx.rows.put(keys::activity(id()), activity);
}

} // namespace reeve
