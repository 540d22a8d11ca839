#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reeve {

struct resource;

/// Finds a workspace's connectors at a cost that does not grow with their number. Every list is in
/// the order of their names.
class connector_index {
public:
  using list = std::vector<const resource*>;

  connector_index() = default;
  /// The connectors are in the order of their names, and must outlive this.
  explicit connector_index(const list& all);

  /// Those whose `base_url` is the `same_service` as any of the URLs.
  [[nodiscard]] list serving(std::span<const std::string> urls) const;
  [[nodiscard]] list in_category(std::string_view category) const;
  /// Those that are invalid, or can make a call of the class `destructive` or above.
  [[nodiscard]] const list& risky() const { return risky_; }
  /// Null unless it is the token of a connector that takes events.
  [[nodiscard]] const resource* with_events_token(std::string_view token) const;

  /// Puts connectors from several lists in order, each once.
  static void sort(list& connectors);

private:
  std::map<std::string_view, list> by_service_;
  std::map<std::string_view, list> by_category_;
  std::map<std::string_view, const resource*> by_token_hash_;
  list risky_;
};

} // namespace reeve
