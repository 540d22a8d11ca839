#include "runtime/workspace/saving.hpp"

#include "runtime/base/text.hpp"
#include "runtime/kernel/context.hpp"
#include "runtime/records/stored_text.hpp"

#include <fmt/core.h>

#include "runtime/cache/stored_definitions.hpp"
#include <algorithm>

namespace reeve {
namespace {

result<std::string, diagnostics>
seal_credentials(const save_request& save, const saved_definition& before, const vault& sealer) {
  const auto kept = open_credentials(before, sealer);
  json::object texts;
  diagnostics missing;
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
         (needed == admin ? saved.has_admin_rights() : saved.saved_by.is_operator);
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

bool check_if_match(context& ctx, std::string_view if_match, const saved_definition& current) {
  if (if_match.empty() ||
      (current.version > 0 && names_any(if_match, {tag_of(current), current.version})))
    return true;
  ctx.refuse(response_code::stale,
             current.version == 0
                 ? "If-Match was given, but nothing of that name exists."
                 : fmt::format("If-Match does not name the current version, which is {}. GET "
                               "it again and redo the change.",
                               current.version));
  return false;
}

bool check_if_match(context& ctx, std::string_view if_match, const workspace_record& current) {
  if (if_match.empty() || names_any(if_match, {tag_of(current)}))
    return true;
  ctx.refuse(response_code::stale,
             "The settings have changed since they were read. GET them again and redo the "
             "change.");
  return false;
}

std::optional<saved_definition> next_version(context& ctx, const save_request& save,
                                             const saved_definition* current) {
  const saved_definition none;
  const auto& before = current != nullptr ? *current : none;
  if (!check_if_match(ctx, save.if_match, before))
    return std::nullopt;
  if (save.only_creates && current != nullptr) {
    ctx.refuse(response_code::stale,
               fmt::format("\"{}\" already exists; choose another name.", save.name));
    return std::nullopt;
  }
  auto sealed = seal_credentials(save, before, ctx.node.sealer());
  if (!sealed) {
    ctx.refuse(response_code::invalid, "The definition is not valid.", sealed.error());
    return std::nullopt;
  }
  saved_definition next{before.version + 1, ctx.now, *ctx.caller, to_json(save.resolved),
                        *std::move(sealed)};
  next.code_lines = save.code_lines;
  // Errors in code name its lines, so code that has moved in its file makes a new version.
  const bool has_code_moved = !next.code_lines.empty() && next.code_lines != before.code_lines;
  const bool endorses = has_authority(next, save.rests_on) && !has_authority(before, save.rests_on);
  if (current != nullptr && !endorses && !has_code_moved &&
      next.sealed_credentials == before.sealed_credentials &&
      same_json(save.resolved, stored_json(before.resolved)))
    return before;
  return next;
}

} // namespace reeve
