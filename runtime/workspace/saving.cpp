#include "runtime/workspace/saving.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/engine/turn.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/core.h>

#include <algorithm>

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

bool has_authority(const saved_definition& saved, save_request::authority needed) {
  using enum save_request::authority;
  return needed == anyone ||
         (needed == admin ? saved.has_admins_word() : saved.saved_by.is_operator);
}

std::uint64_t tag_for(std::string_view identity) {
  constexpr auto above_every_version = std::uint64_t{1} << 62U;
  return number_at(sha256(identity), 0) | above_every_version;
}

bool names_any(std::string_view if_match, std::initializer_list<std::uint64_t> numbers) {
  return std::ranges::any_of(split(if_match, ','), [&](std::string_view listed) {
    const auto tag = trim(listed);
    return tag == "*" || std::ranges::any_of(numbers, [&](std::uint64_t number) {
             const auto quoted = fmt::format("\"{}\"", number);
             return tag == std::to_string(number) || tag == quoted || tag == "W/" + quoted;
           });
  });
}

} // namespace

std::uint64_t tag_of(const saved_definition& saved) {
  return tag_for(fmt::format("{} {}", saved.version, saved.saved_at.time_since_epoch().count()));
}

std::uint64_t tag_of(const workspace_record& workspace) {
  return tag_for(fmt::format("{} {}", workspace.credit_limit.value_or(-1), workspace.settings));
}

bool check_if_match(turn& now, std::string_view if_match, const saved_definition& current) {
  if (if_match.empty() ||
      (current.version > 0 && names_any(if_match, {tag_of(current), current.version})))
    return true;
  now.refuse(412, current.version == 0
                      ? "If-Match was given, but nothing of that name exists."
                      : fmt::format("If-Match does not name the current version, which is {}. GET "
                                    "it again and redo the change.",
                                    current.version));
  return false;
}

bool check_if_match(turn& now, std::string_view if_match, const workspace_record& current) {
  if (if_match.empty() || names_any(if_match, {tag_of(current)}))
    return true;
  now.refuse(412, "The settings have changed since they were read. GET them again and redo the "
                  "change.");
  return false;
}

std::optional<saved_definition> next_version(turn& now, const save_request& save,
                                             const saved_definition* current) {
  const saved_definition none;
  const auto& before = current != nullptr ? *current : none;
  if (!check_if_match(now, save.if_match, before))
    return std::nullopt;
  if (save.only_creates && current != nullptr) {
    now.refuse(412, fmt::format("\"{}\" already exists; choose another name.", save.name));
    return std::nullopt;
  }
  auto sealed = seal_credentials(save, before, now.node.sealer());
  if (!sealed) {
    now.refuse(422, "The definition is not valid.", sealed.error());
    return std::nullopt;
  }
  saved_definition next{before.version + 1, now.now, *now.caller, to_json(save.resolved),
                        *std::move(sealed)};
  const bool endorses = has_authority(next, save.rests_on) && !has_authority(before, save.rests_on);
  if (current != nullptr && !endorses && next.sealed_credentials == before.sealed_credentials &&
      same_json(save.resolved, stored_json(before.resolved)))
    return before;
  return next;
}

document stored_document(const saved_definition& saved, const vault& sealer) {
  return {stored_json(saved.resolved), {}, open_credentials(saved, sealer), true};
}

} // namespace reeve
