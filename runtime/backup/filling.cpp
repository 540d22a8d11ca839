#include "runtime/backup/filling.hpp"

#include "runtime/records/automation.hpp"
#include "runtime/records/dispatch.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/watcher.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {
namespace {

using keys::family;

template <class Record>
Record mark(std::string& value) {
  auto record = decode<Record>(value);
  record.restored = true;
  value = encode(record);
  return record;
}

} // namespace

std::optional<fault> why_unservable(row_source& rows) {
  if (!rows.get(keys::filling()))
    return std::nullopt;
  return fault{"the store is only partly filled: a `reeve restore` or `reeve migrate` is under "
               "way, or was cut off; let it finish, or run it again"};
}

bool is_storable(std::string_view key) {
  return key.size() >= 2 && static_cast<shard_id>(key.front()) < shard_count &&
         lifetime_of(key) <= lifetime::expiring;
}

std::uint64_t epoch_named_in(std::string_view key, std::string_view value) {
  const auto which = keys::family_of(key);
  if (which == family::dispatch)
    return decode<dispatch_record>(value).epoch;
  if (which == family::receiver_load)
    return decode<receiver_load>(value).epoch;
  std::uint64_t latest = 0;
  if (which == family::run)
    for (const auto& at : decode<run_record>(value).cursors)
      latest = std::max(
          {latest, at.step.call.last.epoch, at.step.script_job.value_or(evaluation{}).epoch});
  return latest;
}

bool mark_as_restored(std::string_view key, std::string& value) {
  switch (keys::family_of(key)) {
  case family::run:
    // A run that failed or was cancelled may have been retried since the backup.
    if (decode<run_record>(value).status == run_status::succeeded)
      return false;
    return !has_ended(mark<run_record>(value).status);
  case family::automation: {
    auto automation = decode<automation_record>(value);
    ++automation.restores;
    value = encode(automation);
    return false;
  }
  case family::activity:
    mark<activity_record>(value);
    return false;
  case family::burst:
    if (key.size() == keys::rest_offset + group_name_bytes)
      mark<burst_record>(value);
    return false;
  case family::watcher:
    mark<watcher_record>(value);
    return false;
  case family::check:
    if (const auto check = decode<check_record>(value);
        !check.ended_at || (check.outcome() == check_outcome::asked && !check.run))
      mark<check_record>(value);
    return false;
  default:
    return false;
  }
}

} // namespace reeve
