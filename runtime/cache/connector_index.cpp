#include "runtime/cache/connector_index.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/cache/workspace_cache.hpp"
#include "runtime/connectors/requests.hpp"

#include <algorithm>

namespace reeve {
namespace {

bool is_risky(const resource& entry) {
  const auto is_grave = [](action_class classed_as) {
    return classed_as >= action_class::destructive;
  };
  const auto& connector = entry.connector.value();
  return !entry.fault.empty() ||
         std::ranges::any_of(connector.tools, is_grave, &http_tool::classed_as) ||
         std::ranges::any_of(connector.classes, is_grave,
                             [](const auto& rule) { return rule.second; });
}

} // namespace

connector_index::connector_index(const list& all) {
  for (const auto* entry : all) {
    for (const auto& name : entry->service_names)
      by_service_[name].push_back(entry);
    by_category_[entry->connector.value().category].push_back(entry);
    if (!entry->events_token_hash.empty())
      by_token_hash_[entry->events_token_hash] = entry;
    if (is_risky(*entry))
      risky_.push_back(entry);
  }
}

connector_index::list connector_index::serving(std::span<const std::string> urls) const {
  list found;
  if (by_service_.empty())
    return found;
  for (const auto& url : urls)
    for (const auto& name : service_names(url))
      if (const auto known = by_service_.find(name); known != by_service_.end())
        found.insert(found.end(), known->second.begin(), known->second.end());
  sort(found);
  return found;
}

connector_index::list connector_index::in_category(std::string_view category) const {
  const auto found = by_category_.find(category);
  return found == by_category_.end() ? list{} : found->second;
}

/// Comparing hashes takes a time that says nothing about any token.
const resource* connector_index::with_events_token(std::string_view token) const {
  const auto found = by_token_hash_.find(sha256(token));
  return found == by_token_hash_.end() ? nullptr : found->second;
}

void connector_index::sort(list& connectors) {
  std::ranges::sort(connectors, {},
                    [](const resource* entry) -> std::string_view { return entry->record.name; });
  connectors.erase(std::unique(connectors.begin(), connectors.end()), connectors.end());
}

} // namespace reeve
