#include "runtime/cache/workspace_cache.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/cache/stored_definitions.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/records/stored_text.hpp"

#include "runtime/connectors/requests.hpp"
#include "runtime/definition/connector.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/definition/subscription.hpp"
#include "runtime/definition/variable.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Keeps the fields that rules use, so that a request to the host of an invalid connector is still
/// recognized as that connector's.
connector_definition outline_of_connector(const json::value& stored) {
  const auto url = text_member(stored, "base_url");
  return {.name = std::string{text_member(stored, "name")},
          .category = std::string{text_member(stored, "category")},
          .base_url = std::string{url.empty() ? text_member(stored, "url") : url}};
}

/// Keeps the fields that select events, so that they are still queued and retried for an invalid
/// subscription.
subscription_definition outline_of_subscription(const json::value& stored) {
  subscription_definition outline;
  document source{stored};
  reading::review found{source};
  reading::object_reader top{found.root()};
  for (const auto& event : top.get("events").one_or_many())
    outline.events.push_back(event.choice_or(names<event_type>, event_type{}));
  for (const auto& automation : top.get("automations").one_or_many())
    outline.automations.push_back(automation.text().value_or(""));
  return outline;
}

/// An inline credential is kept for the origin that it was given for, and a variable may lead to
/// another. Empty if the URL can be used.
template <class Definition>
std::string fault_from_variables(const checked<Definition>& read, const document& source) {
  for (const auto& wanted : read.references)
    if (wanted.what == reference::kind::variable &&
        member(source.variables, wanted.name) == nullptr)
      return fmt::format("{}: there is no variable {}", wanted.path, wanted.name);
  for (const auto& [name, path] : read.credential_paths)
    if (!source.kept.contains(name))
      return fmt::format("{}: a variable has changed the URL's origin, so this must be given again",
                         path);
  return {};
}

template <class Definition>
std::optional<Definition>
read_into(resource& entry, const document& source,
          result<checked<Definition>, diagnostics> (*reader)(const document&, std::string_view)) {
  auto found = salvage<Definition>(source, [&](const document& left) { return reader(left, {}); });
  entry.fault = std::move(found.fault);
  // A URL that a variable has made invalid is no part of what was salvaged.
  entry.has_variable_in_url = found.read && found.read->has_variable_in_url;
  entry.has_variable_in_url |=
      !entry.fault.empty() && entry.record.current.resolved.find("{{") != std::string::npos;
  if (!found.read)
    return std::nullopt;
  if (entry.fault.empty() && entry.has_variable_in_url)
    entry.fault = fault_from_variables(*found.read, source);
  entry.references = std::move(found.read->references);
  return std::move(found.read->definition);
}

std::shared_ptr<const resource> read_resource(resource_record record, const json::value& variables,
                                              const vault& sealer) {
  auto entry = std::make_shared<resource>();
  entry->record = std::move(record);
  auto source = stored_document(entry->record.current, sealer);
  if (entry->record.kind == resource_kind::model || entry->record.kind == resource_kind::connector)
    source.variables = variables;
  entry->credentials = source.kept;
  if (entry->record.kind == resource_kind::model) {
    entry->model = read_into(*entry, source, read_model).value_or(model_definition{});
  } else if (entry->record.kind == resource_kind::connector) {
    entry->connector = read_into(*entry, source, read_connector);
    if (!entry->connector)
      entry->connector = outline_of_connector(source.value);
    entry->service_names = service_names(entry->connector->base_url);
    if (entry->connector->signing_secret.given())
      entry->events_token_hash = sha256(events_token(entry->record, sealer));
    // A check for missing references then reports this fault.
    if (!entry->fault.empty())
      entry->references = {{reference::kind::connector, entry->record.name}};
  } else if (entry->record.kind == resource_kind::subscription) {
    entry->subscription = read_into(*entry, source, read_subscription);
    if (!entry->fault.empty())
      entry->subscription = outline_of_subscription(source.value);
  } else if (entry->record.kind == resource_kind::variable) {
    entry->value = read_into(*entry, source, read_variable).value_or(variable_definition{}).value;
  } else if (auto secret = read_into(*entry, source, read_secret)) {
    entry->secret = std::move(secret->value);
    entry->shared = secret->shared;
  }
  return entry;
}

void gather_secrets(workspace_view& workspace) {
  auto& values = workspace.secret_values.emplace_object();
  for (const auto* entry : workspace.all(resource_kind::secret))
    values[entry->record.name] = entry->secret;
}

void gather_variables(workspace_view& workspace, const vault& sealer) {
  json::object values;
  for (const auto* entry : workspace.all(resource_kind::variable))
    values[entry->record.name] = entry->value;
  if (values == workspace.variables)
    return;
  workspace.variables = std::move(values);
  for (auto& [key, entry] : workspace.resources)
    if (entry->has_variable_in_url)
      entry = read_resource(entry->record, workspace.variables, sealer);
}

} // namespace

const std::shared_ptr<const masker>& workspace_view::secrets() const {
  std::call_once(lazy->masker_once, [this] {
    auto made = std::make_shared<masker>();
    for (const auto& [key, entry] : resources)
      for (const auto& [name, text] : entry->credentials)
        made->add(text, long_secret_bytes);
    lazy->long_credentials = std::move(made);
  });
  return lazy->long_credentials;
}

const connector_index& workspace_view::connectors() const {
  std::call_once(lazy->index_once,
                 [this] { lazy->connectors = connector_index{all(resource_kind::connector)}; });
  return lazy->connectors;
}

const resource* workspace_view::find(resource_kind kind, std::string_view name) const {
  const auto found = resources.find(keys::resource(id, kind, name));
  return found == resources.end() ? nullptr : found->second.get();
}

std::vector<const resource*> workspace_view::all(resource_kind kind) const {
  std::vector<const resource*> found;
  for (auto entry = resources.lower_bound(keys::resource(id, kind, {}));
       entry != resources.end() && entry->second->record.kind == kind; ++entry)
    found.push_back(entry->second.get());
  return found;
}

const member_record* workspace_view::find_member(std::uint64_t number) const {
  const auto found = members.find(number);
  return found == members.end() ? nullptr : found->second.get();
}

std::optional<std::string> workspace_view::resolve(const credential& field) const {
  if (field.secret_name.empty())
    return field.inline_text;
  if (const auto* entry = find(resource_kind::secret, field.secret_name);
      entry != nullptr && entry->fault.empty())
    return entry->secret;
  return std::nullopt;
}

bool workspace_cache::caches(std::string_view key) {
  return std::count(cached_families.begin(), cached_families.end(), keys::family_of(key)) > 0;
}

void workspace_cache::learn(const write_batch& rows, const vault& sealer) {
  std::map<workspace_id, workspace_view> changed;
  for (const auto& [key, change] : rows.rows) {
    if (!caches(key))
      continue;
    const auto id = keys::workspace_in(key);
    const auto [workspace, is_first] = changed.try_emplace(id);
    if (const auto* before = find(id); is_first && before != nullptr)
      workspace->second = *before;
    workspace->second.id = id;
    learn(workspace->second, key, change.value, sealer);
  }
  for (auto& [id, workspace] : changed) {
    gather_secrets(workspace);
    gather_variables(workspace, sealer);
    workspace.subscriptions = workspace.all(resource_kind::subscription);
    workspace.has_used_by =
        std::ranges::any_of(workspace.all(resource_kind::connector), [](const resource* entry) {
          return entry->connector->used_by.has_value();
        });
    workspaces_[id] = std::make_shared<workspace_view>(std::move(workspace));
  }
}

void workspace_cache::learn(workspace_view& workspace, const std::string& key,
                            const std::optional<std::string>& value, const vault& sealer) {
  const auto family = keys::family_of(key);
  const auto number = number_at(key, keys::rest_offset);
  if (family == keys::family::workspace) {
    workspace.record = decode<workspace_record>(value.value());
    workspace.settings = read_stored_settings(workspace.record.settings);
  } else if (family == keys::family::member) {
    workspace.members.erase(number);
    if (value)
      workspace.members[number] = std::make_shared<member_record>(decode<member_record>(*value));
  } else if (family == keys::family::api_key) {
    if (const auto old = workspace.api_keys.extract(number))
      holders_by_hash_.erase(old.mapped().hash);
    if (value) {
      const auto& added = workspace.api_keys[number] = decode<api_key_record>(*value);
      holders_by_hash_[added.hash] = {workspace.id, added.member};
    }
  } else {
    if (const auto old = workspace.resources.extract(key))
      workspace.resources_tag -= tag_of(old.mapped()->record.current);
    workspace.lazy = std::make_shared<workspace_view::lazy_parts>();
    if (value) {
      const auto& added = workspace.resources[key] =
          read_resource(decode<resource_record>(*value), workspace.variables, sealer);
      workspace.resources_tag += tag_of(added->record.current);
    }
  }
}

std::shared_ptr<const member_record> workspace_cache::member_with_key(std::string_view key) const {
  const auto holder = holders_by_hash_.find(sha256(key));
  if (holder == holders_by_hash_.end())
    return nullptr;
  const auto& members = at(holder->second.workspace).members;
  const auto found = members.find(holder->second.member);
  return found == members.end() ? nullptr : found->second;
}

const workspace_view* workspace_cache::find(workspace_id id) const {
  const auto found = workspaces_.find(id);
  return found == workspaces_.end() ? nullptr : found->second.get();
}

std::vector<const workspace_view*> workspace_cache::all() const {
  std::vector<const workspace_view*> found;
  found.reserve(workspaces_.size());
  for (const auto& [id, workspace] : workspaces_)
    found.push_back(workspace.get());
  return found;
}

} // namespace reeve
