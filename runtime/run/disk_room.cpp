#include "runtime/run/disk_room.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/run/lifecycle.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// A value that steps pass on is stored once. This many blobs make up the largest value.
constexpr std::size_t most_recent_blobs = 128;

void count_blob(run_record& record, const blob_id& blob) {
  const auto mark = static_cast<std::uint32_t>(number_at(blob.digest, 0));
  auto& recent = record.recent_blobs;
  if (std::erase(recent, mark) == 0)
    record.stored_bytes += blob.size;
  if (recent.size() == most_recent_blobs)
    recent.erase(recent.begin());
  recent.push_back(mark);
}

} // namespace

void count_stored_bytes(run_state& run) {
  const auto& rows = run.ctx.rows.batch().rows;
  const auto prefix = keys::parts(run.record.id);
  for (auto at = rows.lower_bound(prefix); at != rows.end() && at->first.starts_with(prefix);
       ++at) {
    const auto& change = at->second;
    run.record.stored_bytes += change.value ? change.value->size() : 0;
    for (const auto& blob : change.blobs)
      if (run.ctx.rows.has_made(blob))
        count_blob(run.record, blob);
  }
}

void check_stored_bytes(run_state& run) {
  const auto most = most_stored_by_run(run.ctx.node.store_disk().last_measured().total);
  // The steps of `on_failure` can still tell somebody.
  const auto spare = run.record.failure ? most / 2 : 0;
  if (run.record.stored_bytes <= most + spare || run.record.cursors.empty())
    return;
  fail_run(run, {error_cause::resource_limit,
                 fmt::format("it has stored more than the {} MB that one run may; keep less of "
                             "each reply, or split the work over several runs",
                             most / limits::megabyte),
                 run.record.cursors.back().step.address});
}

bool puts_off_for_room(run_state& run, const cursor& at) {
  const auto& shortage = run.ctx.shortage;
  if (!shortage &&
      (run.ctx.node.store_disk().has_room_for(disk_use::next_step) || run.is_at_end(at)))
    return false;
  const auto wanted = shortage && !shortage->is_of_result ? shortage->bytes : 0;
  run.ctx.effects.emplace_back(effects::resume{run.record.id, wanted});
  run.is_put_off = true;
  return true;
}

bool only_waits_for_room(run_state& run) {
  return run.is_put_off && run.first_in(step_phase::calling) == nullptr;
}

bool must_drop_result(const run_state& run) {
  const auto& shortage = run.ctx.shortage;
  if (!shortage || !shortage->is_of_result)
    return false;
  const auto& disk = run.ctx.node.store_disk();
  const auto use = run.ctx.lease.draining ? disk_use::any : disk_use::large_write;
  if (run.stopping())
    return !disk.has_room_for(use, shortage->bytes);
  disk.require_room_for(use, shortage->bytes);
  return false;
}

} // namespace reeve
