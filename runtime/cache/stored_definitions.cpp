#include "runtime/cache/stored_definitions.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/stored_text.hpp"
#include <fmt/core.h>

namespace reeve {

namespace {

std::uint64_t tag_for(std::string_view identity) {
  constexpr auto above_every_version = std::uint64_t{1} << 62U;
  return number_at(sha256(identity), 0) | above_every_version;
}

} // namespace

std::uint64_t tag_of(const saved_definition& saved) {
  return tag_for(fmt::format("{} {}", saved.version, saved.saved_at.time_since_epoch().count()));
}

std::uint64_t tag_of(const workspace_record& workspace) {
  return tag_for(fmt::format("{} {}", workspace.credit_limit.value_or(-1), workspace.settings));
}

credential_texts open_credentials(const saved_definition& saved, const vault& sealer) {
  credential_texts texts;
  if (saved.sealed_credentials.empty())
    return texts;
  const auto stored = stored_json(open_sealed(saved.sealed_credentials, sealer));
  for (const auto& entry : stored.as_object())
    texts.emplace(entry.key(), to_display(entry.value()));
  return texts;
}

std::string events_token(const resource_record& connector, const vault& sealer) {
  const auto workspace = connector.current.saved_by.workspace;
  auto identity = keys::resource(workspace, connector.kind, connector.name);
  append_number(identity, connector.created_at.time_since_epoch().count());
  return make_token(token_kind::events_url, static_cast<std::uint64_t>(workspace),
                    sha256(sealer.seal(identity)));
}

workspace_settings read_stored_settings(std::string_view stored) {
  auto found =
      salvage<workspace_settings>({.value = stored_json(stored), .is_stored = true}, read_settings);
  auto settings = found.read ? std::move(found.read->definition) : workspace_settings{};
  settings.fault = std::move(found.fault);
  return settings;
}

document stored_document(const saved_definition& saved, const vault& sealer) {
  document stored{stored_json(saved.resolved), {}, open_credentials(saved, sealer), true};
  for (const auto& [path, line] : saved.code_lines)
    stored.code_lines.emplace(path, line);
  return stored;
}

} // namespace reeve
