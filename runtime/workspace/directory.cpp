#include "runtime/workspace/directory.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/workspace/saving.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Masking a shorter text would garble ordinary data.
constexpr std::size_t shortest_masked = 4;

std::shared_ptr<const resource> read_resource(std::string_view bytes, const vault& sealer) {
  auto entry = std::make_shared<resource>();
  entry->record = decode<resource_record>(bytes);
  entry->credential = open_credential(entry->record.current, sealer);
  if (entry->record.kind == resource_kind::model) {
    auto model = read_model(stored_document(entry->record.current), {});
    if (!model)
      throw unreadable_row{"the stored model " + entry->record.name + " cannot be read"};
    entry->model = std::move(model->definition);
  }
  return entry;
}

bool hide(std::string& text, const std::vector<std::string>& secrets) {
  bool changed = false;
  for (const auto& secret : secrets) {
    std::string masked;
    std::size_t from = 0;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, from)) {
      masked.append(text, from, at - from).append(hidden_credential);
      from = at + secret.size();
    }
    if (from > 0) {
      text = std::move(masked.append(text, from));
      changed = true;
    }
  }
  return changed;
}

void hide(json::value& value, const std::vector<std::string>& secrets) {
  if (auto* items = value.if_array()) {
    for (auto& item : *items)
      hide(item, secrets);
  } else if (auto* members = value.if_object()) {
    json::object masked;
    for (auto& entry : *members) {
      std::string key{entry.key()};
      hide(key, secrets);
      hide(entry.value(), secrets);
      masked[key] = std::move(entry.value());
    }
    *members = std::move(masked);
  } else if (is_text(value) || is_integer(value)) {
    if (auto text = to_display(value); hide(text, secrets))
      value = text;
  }
}

} // namespace

void directory::learn(const std::string& key, const std::optional<std::string>& value,
                      const vault& sealer) {
  const auto family = keys::family_of(key);
  if (std::find(cached_families.begin(), cached_families.end(), family) == cached_families.end())
    return;
  const auto id = keys::workspace_in(key);
  auto& workspace = workspaces_[id];
  if (family == keys::family::member) {
    const auto number = number_at(key, keys::rest_offset);
    workspace.members.erase(number);
    if (value)
      workspace.members[number] = std::make_shared<member_record>(decode<member_record>(*value));
  } else if (family == keys::family::api_key) {
    if (const auto old = workspace.api_keys.extract(key))
      holders_by_hash_.erase(old.mapped().hash);
    if (value) {
      const auto& added = workspace.api_keys[key] = decode<api_key_record>(*value);
      holders_by_hash_[added.hash] = {id, added.member};
    }
  } else {
    workspace.resources.erase(key);
    if (value)
      workspace.resources[key] = read_resource(*value, sealer);
  }
}

std::shared_ptr<const member_record> directory::member_with_key(std::string_view key) const {
  const auto holder = holders_by_hash_.find(sha256(key));
  if (holder == holders_by_hash_.end())
    return nullptr;
  const auto& members = workspaces_.at(holder->second.workspace).members;
  const auto found = members.find(holder->second.member);
  return found == members.end() ? nullptr : found->second;
}

const resource* directory::find(workspace_id workspace, resource_kind kind,
                                std::string_view name) const {
  const auto& resources = workspaces_.at(workspace).resources;
  const auto found = resources.find(keys::resource(workspace, kind, name));
  return found == resources.end() ? nullptr : found->second.get();
}

std::vector<const resource*> directory::all(workspace_id workspace, resource_kind kind) const {
  std::vector<const resource*> found;
  for (const auto& [key, entry] : workspaces_.at(workspace).resources)
    if (entry->record.kind == kind)
      found.push_back(entry.get());
  return found;
}

std::optional<std::string> directory::resolve(workspace_id workspace, const credential& field,
                                              std::string_view inline_text) const {
  if (field.secret_name.empty())
    return std::string{inline_text};
  if (const auto* secret = find(workspace, resource_kind::secret, field.secret_name))
    return secret->credential;
  return std::nullopt;
}

findings directory::unmet(workspace_id workspace, const std::vector<reference>& wanted) const {
  findings missing;
  const auto need_secret = [&](const std::string& name, const std::string& path) {
    if (find(workspace, resource_kind::secret, name) == nullptr)
      missing.push_back(
          {path, fmt::format("there is no secret {0}; add it with `reeve secret set {0}`", name)});
  };
  for (const auto& [what, name, path] : wanted) {
    if (what == reference::kind::secret) {
      need_secret(name, path);
    } else if (const auto* found = find(workspace, resource_kind::model, name)) {
      if (const auto& secret = found->model->api_key.secret_name; !secret.empty())
        need_secret(secret, path);
    } else {
      missing.push_back({path, fmt::format("there is no model \"{0}\"; add it with `reeve apply -f "
                                           "FILE`, where FILE has `kind: model` and `name: {0}`",
                                           name)});
    }
  }
  return missing;
}

std::vector<std::string> directory::texts_to_mask(workspace_id workspace) const {
  std::vector<std::string> texts;
  for (const auto& [key, entry] : workspaces_.at(workspace).resources) {
    const auto& text = entry->credential;
    if (text.size() < shortest_masked)
      continue;
    texts.push_back(text);
    // As it would come back in an echoed URL, or in JSON that is held as text.
    std::string quoted;
    append_quoted(quoted, text);
    for (auto spelling : {percent_encode(text), quoted.substr(1, quoted.size() - 2)})
      if (spelling != text)
        texts.push_back(std::move(spelling));
  }
  // Longest first, so that a secret inside another does not leave the rest of that one showing.
  std::sort(texts.begin(), texts.end(),
            [](const auto& left, const auto& right) { return left.size() > right.size(); });
  return texts;
}

void directory::mask(workspace_id workspace, std::string& text) const {
  hide(text, texts_to_mask(workspace));
}

void directory::mask(workspace_id workspace, json::value& value) const {
  if (const auto texts = texts_to_mask(workspace); !texts.empty())
    hide(value, texts);
}

} // namespace reeve
