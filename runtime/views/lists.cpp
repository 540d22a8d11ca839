#include "runtime/views/lists.hpp"

#include "runtime/automation/catalogue.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/views/definitions.hpp"
#include "runtime/views/deliveries.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/views/workspaces.hpp"

#include <algorithm>
#include <functional>

namespace reeve {
namespace {

using keys::index;

/// A row of a list; its key is what follows the list's prefix. None leaves the row out.
using row_view = std::function<std::optional<std::string>(const row& listed)>;
/// The newest `count` rows whose keys are below `below`, or all if that is empty.
using row_feed = std::function<std::vector<row>(const std::string& below, std::size_t count)>;

/// A filter that few rows pass ends the page here, with a cursor to go on from.
constexpr std::size_t most_rows_examined = 200'000;
constexpr std::size_t most_rows_per_scan = 2000;

void keep_newest(std::vector<row>& rows, std::size_t count) {
  const auto end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(count, rows.size()));
  std::partial_sort(rows.begin(), end, rows.end(),
                    [](const row& left, const row& right) { return left.key > right.key; });
  rows.erase(end, rows.end());
}

/// Merges the rows under several prefixes, as if they had one.
row_feed rows_under(row_source& rows, std::vector<std::string> prefixes, std::string oldest = {}) {
  return [&rows, prefixes = std::move(prefixes),
          oldest = std::move(oldest)](const std::string& below, std::size_t count) {
    std::vector<row> newest;
    for (const auto& prefix : prefixes) {
      // Once there are enough, only newer rows can still count.
      key_range range{prefix + (newest.size() == count ? newest.back().key : oldest),
                      below.empty() ? key_range::with_prefix(prefix).end : prefix + below};
      if (range.first >= range.end)
        continue;
      for (auto& [key, value] : rows.scan({std::move(range), count, true}))
        newest.push_back({key.substr(prefix.size()), std::move(value)});
      keep_newest(newest, count);
    }
    return newest;
  };
}

list_page fill_page(const row_feed& feed, const page_request& wanted, const row_view& view) {
  list_page page{.next_cursor = wanted.cursor};
  std::size_t bytes = 0;
  std::size_t examined = 0;
  for (auto count = wanted.limit + 1; examined < most_rows_examined;
       count = std::min(4 * count, most_rows_per_scan)) {
    const auto rows = feed(page.next_cursor, count);
    for (const auto& listed : rows) {
      if (auto item = view(listed)) {
        if (page.items.size() == wanted.limit || bytes > page_bytes)
          return page;
        bytes += item->size();
        page.items.push_back(*std::move(item));
      }
      page.next_cursor = listed.key;
    }
    if (rows.size() < count)
      return {std::move(page.items), {}};
    examined += rows.size();
  }
  return page;
}

std::vector<std::string> prefixes_of(const index& list, const list_scope& within) {
  if (within.automation)
    return {list.prefix(*within.automation)};
  std::vector<std::string> prefixes;
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    prefixes.push_back(list.prefix(static_cast<shard_id>(shard), within.workspace));
  return prefixes;
}

/// Finds the runs of a list, leaving out those of deleted automations that are not yet swept.
class live_runs {
public:
  explicit live_runs(row_source& rows) : rows_(&rows) {}

  std::optional<run_record> find(const run_id& id) {
    auto [known, is_new] = live_.try_emplace(id.automation);
    if (is_new)
      known->second = find_automation(*rows_, id.automation).has_value();
    return known->second ? load<run_record>(*rows_, keys::run(id)) : std::nullopt;
  }

private:
  row_source* rows_;
  std::map<automation_id, bool> live_;
};

std::optional<std::string> view_if(std::optional<approval_status> status, const approval_id& id,
                                   const approval_record& approval, const run_record& run) {
  if (status && approval.decision.status != status)
    return std::nullopt;
  return view_approval(id, approval, run);
}

} // namespace

list_page list_runs(row_source& rows, const list_scope& within, std::optional<run_status> status,
                    const page_request& wanted) {
  if (within.automation && !status)
    return fill_page(
        rows_under(rows, {keys::rows_of(*within.automation, keys::family::run).first}), wanted,
        [](const row& listed) { return view_run_summary(decode<run_record>(listed.value)); });
  live_runs runs{rows};
  const auto list = status ? index::of(*status) : index{index::subject::run};
  return fill_page(rows_under(rows, prefixes_of(list, within)), wanted,
                   [&](const row& listed) -> std::optional<std::string> {
                     const auto run = runs.find(run_id_from_bytes(listed.key));
                     if (!run || (status && run->status != status))
                       return std::nullopt;
                     return view_run_summary(*run);
                   });
}

list_page list_approvals(row_source& rows, const list_scope& within,
                         std::optional<approval_status> status, const page_request& wanted) {
  live_runs runs{rows};
  const auto list = status ? index::of(*status) : index{index::subject::approval};
  return fill_page(rows_under(rows, prefixes_of(list, within)), wanted, [&](const row& listed) {
    const auto id = approval_id_from_bytes(listed.key);
    const auto run = runs.find(id.run);
    const auto approval = run ? load<approval_record>(rows, keys::approval(id)) : std::nullopt;
    return approval ? view_if(status, id, *approval, *run) : std::nullopt;
  });
}

list_page list_approvals(row_source& rows, const run_record& run,
                         std::optional<approval_status> status, const page_request& wanted) {
  return fill_page(rows_under(rows, {keys::part(run.id, keys::run_part::approval)}), wanted,
                   [&](const row& listed) {
                     return view_if(status, {stamp_at(listed.key, 0), run.id},
                                    decode<approval_record>(listed.value), run);
                   });
}

list_page list_automations(row_source& rows, workspace_id workspace, instant now,
                           const page_request& wanted) {
  return fill_page(rows_under(rows, prefixes_of({index::subject::automation}, {workspace})), wanted,
                   [&](const row& listed) -> std::optional<std::string> {
                     const auto automation =
                         find_automation(rows, run_id_from_bytes(listed.key).automation);
                     if (!automation)
                       return std::nullopt;
                     return view_automation(rows, *automation, now, detail::summary);
                   });
}

list_page list_versions(row_source& rows, automation_id automation, const page_request& wanted) {
  return fill_page(
      rows_under(rows, {keys::rows_of(automation, keys::family::version).first}), wanted,
      [](const row& listed) { return view_version(decode<saved_definition>(listed.value)); });
}

list_page list_deliveries(row_source& rows, const automation_record& automation,
                          std::optional<delivery_outcome> outcome, instant now,
                          const page_request& wanted) {
  std::string oldest;
  append_number(oldest, (now - delivery_log_span).time_since_epoch().count());
  const auto prefix = keys::rows_of(automation.id, keys::family::delivery).first;
  return fill_page(
      rows_under(rows, {prefix}, oldest), wanted,
      [&](const row& listed) -> std::optional<std::string> {
        const auto delivery = decode<delivery_record>(listed.value);
        if (outcome && delivery.outcome != outcome)
          return std::nullopt;
        return view_delivery({stamp_at(listed.key, 0), automation.id}, delivery, automation.name);
      });
}

list_page list_audit(row_source& rows, workspace_id workspace, const page_request& wanted) {
  std::vector<std::string> prefixes;
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    prefixes.push_back(keys::spread(static_cast<shard_id>(shard), keys::family::audit, workspace));
  return fill_page(rows_under(rows, std::move(prefixes)), wanted, [](const row& listed) {
    return view_audit(decode<audit_record>(listed.value));
  });
}

list_page list_views(const std::vector<dated_view>& views, const page_request& wanted) {
  const auto feed = [&](const std::string& below, std::size_t count) {
    std::vector<row> rows;
    for (const auto& [created_at, name, view] : views) {
      std::string key;
      append_number(key, created_at.time_since_epoch().count());
      key += name;
      if (below.empty() || key < below)
        rows.push_back({std::move(key), view});
    }
    keep_newest(rows, count);
    return rows;
  };
  return fill_page(feed, wanted, [](const row& listed) { return listed.value; });
}

std::vector<automation_id> listeners_of(row_source& rows, workspace_id workspace,
                                        std::string_view connector) {
  std::vector<automation_id> ids;
  for (std::size_t shard = 0; shard < shard_count; ++shard) {
    const auto prefix = keys::listeners(static_cast<shard_id>(shard), workspace, connector);
    for (const auto& listed :
         rows.scan({key_range::with_prefix(prefix), std::numeric_limits<std::size_t>::max()}))
      ids.push_back(static_cast<automation_id>(number_at(listed.key, prefix.size())));
  }
  return ids;
}

std::vector<run_id> runs_with_status(row_source& rows, automation_id automation, run_status status,
                                     instant before, std::size_t limit) {
  std::vector<run_id> ids;
  const auto feed = rows_under(rows, {index::of(status).prefix(automation)});
  for (const auto& listed : feed(to_bytes(run_id{before, automation}), limit))
    ids.push_back(run_id_from_bytes(listed.key));
  return ids;
}

} // namespace reeve
