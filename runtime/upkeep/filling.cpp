#include "runtime/upkeep/filling.hpp"

#include "runtime/records/dispatch.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {

using keys::family;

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
      latest = std::max(latest, at.step.call.last.epoch);
  return latest;
}

bool mark_as_restored(std::string_view key, std::string& value) {
  if (keys::family_of(key) != family::run)
    return false;
  auto run = decode<run_record>(value);
  if (has_ended(run.status))
    return false;
  run.restored = true;
  value = encode(run);
  return true;
}

} // namespace reeve
