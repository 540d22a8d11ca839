#include "runtime/workspace/saving.hpp"

#include "runtime/base/text.hpp"
#include "runtime/engine/turn.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/core.h>

namespace reeve {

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
  saved_definition next{before.version + 1, now.now, *now.caller, to_json(save.resolved)};
  if (save.credential == hidden_credential) {
    if (before.sealed_credential.empty()) {
      now.refuse(422, "The definition is not valid.",
                 {{save.credential_path, "there is no stored value to keep; give the real one"}});
      return std::nullopt;
    }
    next.sealed_credential = before.sealed_credential;
  } else if (save.credential) {
    next.sealed_credential = now.node.sealer().seal(*save.credential);
  }
  const bool unchanged = current != nullptr && next.sealed_credential == before.sealed_credential &&
                         same_json(save.resolved, stored_json(before.resolved));
  return unchanged ? before : next;
}

document stored_document(const saved_definition& saved) {
  return {stored_json(saved.resolved), {}};
}

std::string open_credential(const saved_definition& saved, const vault& sealer) {
  return saved.sealed_credential.empty() ? "" : open_sealed(saved.sealed_credential, sealer);
}

} // namespace reeve
