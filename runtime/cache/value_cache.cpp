#include "runtime/cache/value_cache.hpp"

#include "runtime/base/work.hpp"

#include <algorithm>

namespace reeve {
namespace {

/// What the cache holds counts against its own share, and not against the work that parsed it. So a
/// step has the same room whether or not its input was in the cache.
void take_over_from_meter(std::int64_t bytes) {
  if (auto* meter = work_meter::current())
    meter->discount(bytes);
}

} // namespace

shared_value value_cache::get(const std::string& name, const std::function<json::value()>& parse) {
  if (auto known = find(name))
    return known;
  shared_value value = std::make_shared<json::value>(parse());
  const auto bytes = memory_of(*value);
  {
    const std::lock_guard lock{mutex_};
    entries_.push_front({name, value, bytes});
    bytes_ += bytes;
  }
  take_over_from_meter(static_cast<std::int64_t>(bytes));
  shrink_to(most_bytes_, 1);
  return value;
}

shared_value value_cache::find(const std::string& name) {
  const std::lock_guard lock{mutex_};
  const auto found = std::ranges::find(entries_, name, &entry::name);
  if (found == entries_.end())
    return nullptr;
  found->was_used = true;
  entries_.splice(entries_.begin(), entries_, found);
  return found->value;
}

// Freeing a large value takes long, so both of these do it after they have let go of the lock.

void value_cache::shrink_to(std::size_t bytes, std::size_t least_kept) {
  std::list<entry> dropped;
  const std::lock_guard lock{mutex_};
  while (bytes_ > bytes && entries_.size() > least_kept) {
    bytes_ -= entries_.back().bytes;
    take_over_from_meter(-static_cast<std::int64_t>(entries_.back().bytes));
    dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
  }
}

bool value_cache::drop_unused() {
  std::list<entry> dropped;
  const std::lock_guard lock{mutex_};
  while (!entries_.empty() && !entries_.back().was_used) {
    bytes_ -= entries_.back().bytes;
    dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
  }
  for (auto& one : entries_)
    one.was_used = false;
  return !entries_.empty();
}

} // namespace reeve
