#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/records/keys.hpp"

#include <map>
#include <memory>

namespace reeve {

struct resource {
  resource_record record;
  std::string credential; ///< A secret's value, or a model's inline key, in the clear.
  std::optional<model_definition> model;
};

/// A workspace's small records, which every request and run needs.
struct workspace_view {
  std::map<std::uint64_t, std::shared_ptr<const member_record>> members;
  /// Both by stored key.
  std::map<std::string, api_key_record> api_keys;
  std::map<std::string, std::shared_ptr<const resource>> resources;
};

/// Every workspace, as a cache of its rows.
class directory {
public:
  static constexpr std::array cached_families{keys::family::member, keys::family::api_key,
                                              keys::family::resource};

  /// Takes in one row, or its erasure. Rows of other families are ignored.
  void learn(const std::string& key, const std::optional<std::string>& value, const vault& sealer);

  [[nodiscard]] std::shared_ptr<const member_record> member_with_key(std::string_view key) const;
  [[nodiscard]] const resource* find(workspace_id workspace, resource_kind kind,
                                     std::string_view name) const;
  [[nodiscard]] std::vector<const resource*> all(workspace_id workspace, resource_kind kind) const;

  /// The text of a credential field; none if it names a secret that does not exist.
  [[nodiscard]] std::optional<std::string> resolve(workspace_id workspace, const credential& field,
                                                   std::string_view inline_text) const;

  /// What each reference lacks, with the command that mends it.
  [[nodiscard]] findings unmet(workspace_id workspace, const std::vector<reference>& wanted) const;

  /// Hides the workspace's secrets and model keys wherever they appear.
  void mask(workspace_id workspace, std::string& text) const;
  void mask(workspace_id workspace, json::value& value) const;

private:
  struct key_holder {
    workspace_id workspace{};
    std::uint64_t member = 0;
  };

  [[nodiscard]] std::vector<std::string> texts_to_mask(workspace_id workspace) const;

  std::map<workspace_id, workspace_view> workspaces_;
  std::map<std::string, key_holder> holders_by_hash_;
};

} // namespace reeve
