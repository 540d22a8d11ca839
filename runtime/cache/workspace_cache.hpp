#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/cache/connector_index.hpp"
#include "runtime/definition/settings.hpp"
#include "runtime/model/connector.hpp"
#include "runtime/model/model.hpp"
#include "runtime/model/subscription.hpp"
#include "runtime/policy/masker.hpp"
#include "runtime/records/keys.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace reeve {

/// A model, secret, connector, subscription or variable, with its credentials in the clear.
struct resource {
  resource_record record;
  credential_texts credentials;
  std::vector<reference> references;
  std::optional<model_definition> model;
  std::optional<connector_definition> connector;
  std::optional<subscription_definition> subscription;
  std::string secret;
  bool shared = false;
  json::value value;                ///< Of a variable.
  bool has_variable_in_url = false; ///< It is then read again when a variable changes.
  /// Why it no longer validates, or empty. Its definition then has only the parts that still do,
  /// and must not be used.
  std::string fault;
  /// These two are a connector's keys in the `connector_index`.
  std::vector<std::string> service_names;
  std::string events_token_hash;

  /// A resource may reach a private address only if the operator saved it, and all of its URL.
  [[nodiscard]] bool is_trusted() const {
    return record.current.saved_by.is_operator && !has_variable_in_url;
  }
};

/// A workspace's small records, which every request and run needs. As a scope it gives
/// `secrets.NAME`, for a request that is about to leave.
struct workspace_view final : scope {
  workspace_id id{};
  workspace_record record;
  workspace_settings settings;
  std::map<std::uint64_t, std::shared_ptr<const member_record>> members;
  std::map<std::uint64_t, api_key_record> api_keys;
  std::map<std::string, std::shared_ptr<const resource>> resources; ///< By stored key.
  std::vector<const resource*> subscriptions;                       ///< Among those.
  /// Whether any connector sets `used_by`.
  bool has_used_by = false;
  json::value secret_values;
  json::value variables = json::object{}; ///< What templates see as `vars`.
  /// Changes with any resource, and is the same on every node.
  std::uint64_t resources_tag = 0;
  /// Each is made at its first use, so that saving many resources does not make it each time.
  struct lazy_parts {
    std::once_flag masker_once;
    std::shared_ptr<const masker> long_credentials;
    std::once_flag index_once;
    connector_index connectors;
  };
  std::shared_ptr<lazy_parts> lazy = std::make_shared<lazy_parts>();

  /// Hides each credential that has `long_secret_bytes` or more.
  [[nodiscard]] const std::shared_ptr<const masker>& secrets() const;
  [[nodiscard]] const connector_index& connectors() const;

  [[nodiscard]] const resource* find(resource_kind kind, std::string_view name) const;
  [[nodiscard]] std::vector<const resource*> all(resource_kind kind) const;
  [[nodiscard]] const member_record* find_member(std::uint64_t number) const;
  /// The text of a credential field; none if it names a secret that cannot be had.
  [[nodiscard]] std::optional<std::string> resolve(const credential& field) const;
  [[nodiscard]] anchor anchor_of(const path& /*wanted*/) const override {
    return {&secret_values, 1};
  }
};

/// Every workspace, as a cache of its rows.
class workspace_cache {
public:
  static constexpr std::array cached_families{keys::family::workspace, keys::family::member,
                                              keys::family::api_key, keys::family::resource};
  static bool caches(std::string_view key);

  /// Rows of other families are ignored.
  void learn(const write_batch& rows, const vault& sealer);

  [[nodiscard]] std::shared_ptr<const member_record> member_with_key(std::string_view key) const;
  /// Null if there is none.
  [[nodiscard]] const workspace_view* find(workspace_id id) const;
  [[nodiscard]] const workspace_view& at(workspace_id id) const { return *workspaces_.at(id); }
  [[nodiscard]] std::vector<const workspace_view*> all() const;

private:
  struct key_holder {
    workspace_id workspace{};
    std::uint64_t member = 0;
  };

  void learn(workspace_view& workspace, const std::string& key,
             const std::optional<std::string>& value, const vault& sealer);

  std::map<workspace_id, std::shared_ptr<const workspace_view>> workspaces_;
  std::map<std::string, key_holder> holders_by_hash_;
};

} // namespace reeve
