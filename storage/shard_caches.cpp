#include "storage/shard_caches.hpp"

#include "runtime/base/limits.hpp"

#include <algorithm>
#include <set>

namespace reeve {
namespace {

/// Each cache has two shelves, so together they hold up to twice the second figure.
constexpr std::size_t shelf_of_one_shard = 2 * limits::megabyte;
constexpr std::size_t shelves_of_all_shards = 16 * limits::megabyte;

shard_id shard_in(std::string_view key) {
  return static_cast<shard_id>(key.at(0));
}

} // namespace

shard_caches::shard_caches(std::size_t memory)
    : allowance_(std::min(shelves_of_all_shards, memory / 4)) {
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    caches_.emplace_back(shelf_of_one_shard);
}

peeked_row shard_caches::find(const std::string& key) {
  return of(shard_in(key)).find(key);
}

shard_caches::reading shard_caches::begin_read(const wanted_rows& wanted) {
  reading begun{.unknown = {.scans = wanted.scans, .enough_bytes = wanted.enough_bytes}};
  for (const auto& key : std::set<std::string>{wanted.keys.begin(), wanted.keys.end()}) {
    const auto shard = shard_in(key);
    if (!begun.tickets.contains(shard))
      begun.tickets[shard] = of(shard).ticket();
    if (auto kept = find(key); kept.known)
      begun.known.values.emplace(key, std::move(kept.value));
    else
      begun.unknown.keys.push_back(key);
  }
  return begun;
}

void shard_caches::end_read(const reading& begun, const fetched_rows& found) {
  for (const auto& [key, value] : found.values)
    of(shard_in(key)).offer(begun.tickets.at(shard_in(key)), key, value);
  stay_within_allowance();
}

void shard_caches::begin_write(std::span<const fenced_batch> batches) {
  for (const auto& batch : batches)
    of(batch.shard).begin_write(*batch.changes);
}

void shard_caches::end_write(std::span<const fenced_batch> batches) {
  for (const auto& batch : batches)
    of(batch.shard).end_write(*batch.changes);
  stay_within_allowance();
}

void shard_caches::stay_within_allowance() {
  std::size_t bytes = 0;
  for (const auto& cache : caches_)
    bytes += cache.recent_bytes();
  if (bytes > allowance_)
    for (auto& cache : caches_)
      cache.age();
}

} // namespace reeve
