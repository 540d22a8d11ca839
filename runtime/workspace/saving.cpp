#include "runtime/workspace/saving.hpp"

#include "runtime/base/text.hpp"
#include "runtime/engine/turn.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

credential_texts open_credentials(const saved_definition& saved, const vault& sealer) {
  credential_texts texts;
  if (saved.sealed_credentials.empty())
    return texts;
  const auto stored = stored_json(open_sealed(saved.sealed_credentials, sealer));
  for (const auto& entry : stored.as_object())
    texts.emplace(entry.key(), to_display(entry.value()));
  return texts;
}

result<std::string, findings>
seal_credentials(const save_request& save, const saved_definition& before, const vault& sealer) {
  const auto kept = open_credentials(before, sealer);
  json::object texts;
  findings missing;
  for (const auto& [name, text] : save.credentials) {
    if (text != hidden_credential)
      texts[name] = text;
    else if (const auto found = kept.find(name); found != kept.end())
      texts[name] = found->second;
    else
      missing.push_back(
          {save.credential_paths.at(name),
           "there is no stored value to keep for this place and host; give the real one"});
  }
  if (!missing.empty())
    return missing;
  return texts.empty() ? "" : sealer.seal(to_json(texts));
}

bool has_authority(const member_record& member, save_request::authority needed) {
  using enum save_request::authority;
  return needed == anyone || (needed == admin ? member.is_admin() : member.is_operator);
}

} // namespace

bool check_if_match(turn& now, std::string_view if_match, std::uint32_t version) {
  if (if_match.empty())
    return true;
  const auto bare = std::to_string(version);
  const auto quoted = '"' + bare + '"';
  for (const auto listed : split(if_match, ',')) {
    const auto tag = trim(listed);
    if (version > 0 && (tag == "*" || tag == bare || tag == quoted || tag == "W/" + quoted))
      return true;
  }
  now.refuse(412, version == 0 ? "If-Match was given, but nothing of that name exists."
                               : fmt::format("If-Match does not name the current version, which is "
                                             "{}. GET it again and redo the change.",
                                             quoted));
  return false;
}

std::optional<saved_definition> next_version(turn& now, const save_request& save,
                                             const saved_definition* current) {
  const saved_definition none;
  const auto& before = current != nullptr ? *current : none;
  if (!check_if_match(now, save.if_match, before.version))
    return std::nullopt;
  auto sealed = seal_credentials(save, before, now.node.sealer());
  if (!sealed) {
    now.refuse(422, "The definition is not valid.", sealed.error());
    return std::nullopt;
  }
  const bool endorses =
      has_authority(*now.caller, save.rests_on) && !has_authority(before.saved_by, save.rests_on);
  if (current != nullptr && !endorses && *sealed == before.sealed_credentials &&
      same_json(save.resolved, stored_json(before.resolved)))
    return before;
  return saved_definition{before.version + 1, now.now, *now.caller, to_json(save.resolved),
                          *std::move(sealed)};
}

document stored_document(const saved_definition& saved, const vault& sealer) {
  return {stored_json(saved.resolved), {}, open_credentials(saved, sealer), true};
}

} // namespace reeve
