#include "net/gateway/tiers.hpp"

#include "actors/thread_observer.hpp"
#include "runtime/base/work.hpp"

#include <algorithm>
#include <optional>

namespace reeve::api {
namespace {

/// Tells the meter what has been read.
class metered_rows final : public row_source {
public:
  explicit metered_rows(const api_call& call)
      : from_(&call.rows()), most_for_medium_(call.core().node().memory().medium_work / copies) {}

  std::optional<std::string> get(const std::string& key) override {
    auto value = from_->get(key);
    count(value ? value->size() : 0);
    return value;
  }
  peeked_row peek(const std::string& key) override {
    auto found = from_->peek(key);
    count(found.value ? found.value->size() : 0);
    return found;
  }
  std::vector<row> scan(const scan_request& wanted) override {
    return counted(from_->scan(wanted));
  }
  std::vector<row> scan_merged(const merged_scan& wanted) override {
    return counted(from_->scan_merged(wanted));
  }
  fetched_rows fetch(const wanted_rows& wanted) override {
    auto bounded = wanted;
    bounded.enough_bytes = std::min(wanted.enough_bytes, page_bytes);
    auto found = from_->fetch(bounded);
    for (const auto& [key, value] : found.values)
      count(value ? value->size() : 0);
    for (auto& [request, rows] : found.scans)
      rows = counted(std::move(rows));
    return found;
  }
  void read_blob(const blob_id& blob, std::uint64_t offset, std::size_t length,
                 std::string& into) override {
    from_->read_blob(blob, offset, length, into);
  }

private:
  /// A row is copied about this often on its way into a reply.
  static constexpr std::size_t copies = 4;

  void count(std::size_t bytes) const {
    if (bytes > most_for_medium_ && work_meter::current()->tier() != work_tier::large)
      throw needs_tier{work_tier::large};
    spend_work(bytes);
  }

  [[nodiscard]] std::vector<row> counted(std::vector<row> rows) const {
    for (const auto& one : rows)
      count(one.value.size());
    return rows;
  }

  row_source* from_;
  std::size_t most_for_medium_;
};

api_call::handler do_under_meter(api_call& call, const metered_work& work, work_tier tier) {
  metered_rows rows{call};
  if (tier == work_tier::light) {
    const work_meter meter;
    return work(call, rows);
  }
  const auto& shares = call.core().node().memory();
  thread_observer observer{[&call] { return call.core().now(); }, nullptr};
  const work_meter meter{tier, tier == work_tier::large ? shares.large_work : shares.medium_work,
                         observer};
  return work(call, rows);
}

void run_in_tier(api_call& call, metered_work work, work_tier tier) {
  api_call::handler then;
  try {
    then = do_under_meter(call, work, tier);
  } catch (const needs_tier& needed) {
    return call.later([work = std::move(work),
                       higher = needed.tier](api_call& again) { run_in_tier(again, work, higher); },
                      needed.tier);
  }
  then(call);
}

} // namespace

void run_metered(api_call& call, metered_work work) {
  run_in_tier(call, std::move(work), work_tier::light);
}

} // namespace reeve::api
