#include "runtime/api/lists.hpp"

#include "runtime/api/approvals.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/api/deliveries.hpp"
#include "runtime/api/paging.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/api/workspaces.hpp"
#include "runtime/cache/definition_cache.hpp"
#include "runtime/rows/codec.hpp"

#include <algorithm>

namespace reeve {
namespace {

using keys::index;

std::vector<std::string> prefixes_of(const index& list, const list_scope& within) {
  if (within.automation)
    return {list.prefix(*within.automation)};
  std::vector<std::string> prefixes;
  prefixes.reserve(shard_count);
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    prefixes.push_back(list.prefix(static_cast<shard_id>(shard), within.workspace));
  return prefixes;
}

/// Finds the runs of a list, leaving out those of deleted automations that are not yet swept,
/// and those that are private to another member.
class live_runs {
public:
  explicit live_runs(std::uint64_t reader) : reader_(reader) {}

  std::optional<run_record> find(row_source& rows, const run_id& id) {
    if (!live_.contains(id.automation)) {
      const auto automation = find_automation(rows, id.automation);
      live_[id.automation] = automation && automation->is_open_to(reader_);
    }
    return live_.at(id.automation) ? load<run_record>(rows, keys::run(id)) : std::nullopt;
  }

private:
  std::uint64_t reader_;
  std::map<automation_id, bool> live_;
};

std::optional<std::string> view_if(row_source& rows, const workspace_settings& settings,
                                   std::optional<approval_status> status, const approval_id& id,
                                   const approval_record& approval, const run_record& run) {
  if (status && approval.decision.status != status)
    return std::nullopt;
  return view_approval_under(rows, settings, id, approval, run);
}

} // namespace

list_page list_runs(row_source& rows, const list_scope& within, std::optional<run_status> status,
                    const page_request& wanted) {
  if (within.automation && !status)
    return fill_page(
        rows_under(rows, {keys::rows_of(*within.automation, keys::family::run).first}), wanted,
        [](const row& listed) { return view_run_summary(decode<run_record>(listed.value)); });
  live_runs runs{within.reader};
  const auto list = status ? index::of(*status) : index{index::subject::run};
  return fill_page(rows, rows_under(rows, prefixes_of(list, within)), wanted,
                   [&](row_source& batched, const row& listed) -> std::optional<std::string> {
                     const auto run = runs.find(batched, run_id_from_bytes(listed.key));
                     if (!run || run->id.role() != run_role::work ||
                         (status && run->status != status))
                       return std::nullopt;
                     return view_run_summary(*run);
                   });
}

list_page list_approvals(row_source& rows, const workspace_settings& settings,
                         const list_scope& within, std::optional<approval_status> status,
                         const page_request& wanted) {
  live_runs runs{within.reader};
  const auto list = status ? index::of(*status) : index{index::subject::approval};
  return fill_page(rows, rows_under(rows, prefixes_of(list, within)), wanted,
                   [&](row_source& batched, const row& listed) {
                     const auto id = approval_id_from_bytes(listed.key);
                     const auto run = runs.find(batched, id.run);
                     const auto approval =
                         run ? load<approval_record>(batched, keys::approval(id)) : std::nullopt;
                     return approval ? view_if(batched, settings, status, id, *approval, *run)
                                     : std::nullopt;
                   });
}

list_page list_approvals(row_source& rows, const workspace_settings& settings,
                         const run_record& run, std::optional<approval_status> status,
                         const page_request& wanted) {
  return fill_page(rows_under(rows, {keys::part(run.id, keys::run_part::approval)}), wanted,
                   [&](const row& listed) {
                     return view_if(rows, settings, status, {stamp_at(listed.key, 0), run.id},
                                    decode<approval_record>(listed.value), run);
                   });
}

list_page list_automations(row_source& rows, definition_cache& definitions, workspace_id workspace,
                           instant now, const page_request& wanted) {
  return fill_page(
      rows, rows_under(rows, prefixes_of({index::subject::automation}, {workspace})), wanted,
      [&](row_source& batched, const row& listed) -> std::optional<std::string> {
        const auto automation = find_automation(batched, run_id_from_bytes(listed.key).automation);
        if (!automation)
          return std::nullopt;
        const auto version = definitions.get(batched, automation->id, automation->version);
        return view_automation(batched, *automation, version->fault, now, detail::summary);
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
  prefixes.reserve(shard_count);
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
    keep_first(rows, count, true);
    return rows;
  };
  return fill_page(feed, wanted, [](const row& listed) { return listed.value; });
}

std::vector<automation_id> listeners_of(row_source& rows, workspace_id workspace,
                                        std::string_view connector) {
  merged_scan all{.limit = std::numeric_limits<std::size_t>::max()};
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    all.prefixes.push_back(keys::listeners(static_cast<shard_id>(shard), workspace, connector));
  std::vector<automation_id> ids;
  for (const auto& listed : rows.scan_merged(all))
    ids.push_back(static_cast<automation_id>(number_at(listed.key, 0)));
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
